"""`read_hierarchy`: the one way from a file, a frame or a data set's name to a `Hierarchy`."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from box_keras.core.errors import DataWarning, InputError
from box_keras.core.messages import printable
from box_keras.data import formats, wordnet
from box_keras.data.draft import Draft
from box_keras.data.options import Assignments, Names, ReadOptions
from box_keras.data.reading import Reading, assemble
from box_keras.data.tables import frame
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.values import is_pandas


class Frame(Protocol):
    """A pandas DataFrame or Series."""

    @property
    def iloc(self) -> Any: ...


Source = str | os.PathLike[str] | Frame


def read_hierarchy(
    source: Source,
    *,
    format: str | None = None,
    columns: Assignments | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    no_parent: Names | None = None,
    direction: str | None = None,
    encoding: str | None = None,
    relations: Assignments | None = None,
    transitive: Names | None = None,
    cycles: str = "merge",
    language: str | None = None,
    footer: int | None = None,
) -> Hierarchy:
    """Reads a table, path list, outline, JSON file, NCBI dump, ontology or bundled data set.

    The content decides how a file is read, and each option overrides one such decision. Where the
    content leaves a choice, the error shows each reading with the option that picks it.

    >>> read_hierarchy("wordnet:mammals").relations
    ('is_a',)

    Args:
        source: A file, which may be compressed, a name such as `wordnet:joint`, or a pandas
            DataFrame or Series. An index is read too, unless it is integers without a name.
        format: Such as `csv`, `paths` or `turtle`, if the content misleads.
        columns: The role of columns, by header or by number from 1, or of JSON keys:
            `"child=2,parent=1"` or `{"id": "Code", "parent": "Above", "label": "Title"}`.
        header: Whether a table has a row of column names.
        sheet: The name of a workbook's sheet.
        no_parent: The values that mean "no parent", such as `["0", "NULL"]`. An empty cell
            always does.
        direction: `reverse` swaps the two ends of every fact. `forward` confirms them as read.
        encoding: The text's encoding, such as `cp1250`.
        relations: The relations to use, each `NAME` or `NEW=OLD`: `"is_a=_hypernym,part_of"`.
            By default `is_a`, `part_of` and `has_part`, under any usual spelling.
        transitive: Relations that are transitive although the file does not say so.
        cycles: `merge` treats the members of a cycle as equivalent, and `error` refuses them.
        language: That of an ontology's labels and definitions, such as `de`. By default English.
        footer: How many of a table's last rows are no data.

    Raises:
        InputError: The file is missing, malformed, ambiguous or past a limit.
    """
    options = ReadOptions(
        format=format,
        columns=columns,
        header=header,
        sheet=sheet,
        no_parent=no_parent,
        direction=direction,
        encoding=encoding,
        relations=relations,
        transitive=transitive,
        cycles=cycles,
        language=language,
        footer=footer,
    )
    if _is_dataset(source) and options == ReadOptions():
        return wordnet.read_wordnet(str(source))
    return read_source(source, options).require_hierarchy()


def read_source(
    source: Source, options: ReadOptions | None = None, finish: Callable[..., Reading] = assemble
) -> Reading:
    """Reads as `read_hierarchy` does, and also returns how the source was understood.

    Args:
        finish: Takes what `assemble` takes.
    """
    options = options or ReadOptions()
    if _is_dataset(source):
        return _read_dataset(str(source), options, finish)
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
    elif is_pandas(source):
        name = type(source).__name__
    else:
        raise InputError(
            "read_hierarchy takes a file's path or a pandas DataFrame. Received a "
            f"{type(source).__module__}.{type(source).__name__}. Convert it, or for pairs of "
            "names use Hierarchy.from_edges."
        )
    try:
        if is_pandas(source):
            reading = finish(frame.parse(source, options), options, name, "table")
        elif "://" in name and not os.path.exists(name):
            raise InputError("Nothing is fetched from the network. Download the file first.")
        else:
            draft, format, encoding = formats.parse(Path(name), options)
            reading = finish(draft, options, Path(name).name, format, encoding)
    except InputError as error:
        raise InputError(printable(f"{name}: {error}")) from None
    for warning in reading.warnings:
        warnings.warn(printable(f"{reading.source}: {warning}"), DataWarning, stacklevel=3)
    return reading


def _is_dataset(source: Source) -> bool:
    return isinstance(source, str) and source.startswith(wordnet.PREFIX)


def _read_dataset(name: str, options: ReadOptions, finish: Callable[..., Reading]) -> Reading:
    bundled = wordnet.read_wordnet(name)
    draft = Draft.of(bundled)
    draft.layout = "the bundled WordNet 3.0 nouns"
    reading = finish(draft, options, name, "wordnet")
    chosen = reading.require_hierarchy()
    same = (chosen.relations, chosen.transitive) == (bundled.relations, bundled.transitive)
    renamed = any(one.used_as != one.name for one in reading.relations)
    if not same or renamed or options.direction == "reverse":
        chosen.source = f"{name} (modified)"  # no longer the data of the published figures
    return reading
