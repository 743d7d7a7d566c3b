"""`apply`."""

import dataclasses
import os
import re
import warnings
from pathlib import Path
from typing import Any

from box_keras.core.errors import DataWarning, InputError
from box_keras.core.messages import printable
from box_keras.core.outputs import FileKind, Output, is_same_file, opening, suffix_of
from box_keras.curation.editing.changes import Changes, fact_of
from box_keras.curation.editing.editor import Editor
from box_keras.curation.lists.suggestions import read_changes
from box_keras.data.options import ReadOptions
from box_keras.data.read import read_source
from box_keras.data.reading import Reading
from box_keras.graphs.revisions import NamedFact

_RDF = ("turtle", "ntriples", "rdfxml")
_UPDATE = re.compile(rb"(#.*\n|BASE .*\n)*(INSERT (DATA )?\{|DELETE (DATA |WHERE )?\{|\n?\Z)")


@dataclasses.dataclass(frozen=True)
class Applied:
    """What `apply` wrote. Facts are (head, relation, tail).

    Attributes:
        kind: `copy`, `sparql` or `edges`.
        added: The new entities.
        undecided: How many suggested facts nobody has accepted or rejected.
        rejected: How many were rejected.

    >>> from pathlib import Path
    >>> _ = Path("pets.csv").write_text("child,parent\\ndog,pet\\ncat,pet\\n")
    >>> rows = ["action,head,tail,decision", "add,pug,dog,accepted", "add,manx,cat,"]
    >>> _ = Path("list.csv").write_text("\\n".join(rows))
    >>> done = apply("pets.csv", "list.csv", "pets.csv")
    >>> done.kind, done.added, done.undecided
    ('copy', ['pug'], 1)
    """

    kind: str
    added: list[str]
    added_facts: list[NamedFact]
    removed_facts: list[NamedFact]
    undecided: int
    rejected: int = 0


def apply(
    data: str | os.PathLike[str],
    decisions: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    accept_above: float | None = None,
    **options: Any,
) -> Applied:
    """Writes a copy of a hierarchy's file with the accepted decisions, or else nothing.

    In OBO, path lists, and CSV or TSV files of edges or records, all other lines keep their bytes.
    For OWL and SKOS it writes a SPARQL Update, and for any other format a list of edges.

    >>> from pathlib import Path
    >>> _ = Path("pets.csv").write_text("child,parent\\ndog,pet\\ncat,pet\\n")
    >>> _ = Path("decisions.csv").write_text("action,head,tail\\nadd,pug,dog\\n")
    >>> apply("pets.csv", "decisions.csv", "mended.csv").added_facts
    [('pug', 'is_a', 'dog')]

    Args:
        data: The hierarchy's file.
        decisions: A decisions file, or the proposals of `place`.
        output: The file to write. It may replace an earlier output, or `data` itself if that is
            copied, but nothing else.
        accept_above: Also accept the undecided suggestions with this score or more.
        **options: How `data` is read, as for `read_hierarchy`.

    Raises:
        InputError: A decision does not fit the file, or would close a cycle. It names the row.
    """
    how = ReadOptions(**options)
    reading = read_source(data, how)
    before = reading.require_hierarchy()
    is_copied = reading.format not in _RDF and (reading.format == "obo" or bool(reading.origin))
    kind = "copy" if is_copied else "sparql" if reading.format in _RDF else "edges"
    what = "a SPARQL Update, to run on it" if kind == "sparql" else "a list of all its edges"
    said = f"{data} ({reading.format}, {reading.layout}) cannot be edited, so this is {what}."
    if not is_copied and is_same_file(data, output):
        raise InputError(printable(f"{said} Name another file for it."))
    target = Output(output, _file_kind(kind, Path(data), reading, how), [decisions])

    rows = read_changes(decisions, before, accept_above=accept_above)
    changes = Changes(before, rows)
    editor = Editor(Path(data), reading, how, changes)
    if is_copied:
        content = editor.copy(output)
    else:
        content = editor.update() if kind == "sparql" else editor.edges()
        editor.notes.append(said)
    for note in editor.notes:
        warnings.warn(printable(f"{output}: {note}"), DataWarning, stacklevel=2)
    # The copy of a private file is private too.
    mode = os.stat(data).st_mode & 0o666 | 0o600 if os.path.exists(data) else 0o666
    with target.open(mode) as file:
        file.write(content)
    added, removed = (list(map(fact_of, some)) for some in (changes.added, changes.removed))
    undecided = sum(row.is_accepted is None for row in rows)
    rejected = sum(row.is_rejected for row in rows)
    return Applied(kind, list(changes.new), added, removed, undecided, rejected)


def _file_kind(kind: str, data: Path, reading: Reading, options: ReadOptions) -> FileKind:
    """An output may replace the data itself, or what an earlier `apply` made of it."""
    if kind == "sparql":
        return FileKind("a SPARQL Update", ("ru",), lambda path: bool(_UPDATE.match(opening(path))))
    names = set(reading.require_hierarchy().names)

    def is_a_version(path: Path) -> bool:
        if is_same_file(path, data):
            return True
        try:
            with warnings.catch_warnings(action="ignore"):
                other = read_source(path, options if kind == "copy" else ReadOptions())
            theirs = set(other.require_hierarchy().names)
        except InputError:
            return False
        if kind == "copy":
            is_alike = (other.format, other.layout) == (reading.format, reading.layout)
        else:
            is_alike = opening(path).startswith(b"head,relation,tail")
        return is_alike and 2 * len(names & theirs) > max(len(names), len(theirs))

    if kind == "edges":
        return FileKind(f"a list of the edges of {data.name}", ("csv",), is_a_version)
    usual = reading.format if reading.format in ("obo", "csv", "tsv") else "txt"
    return FileKind(f"a copy of {data.name}", (suffix_of(data) or usual, usual), is_a_version)
