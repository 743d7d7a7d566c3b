"""`Editor`: the three forms in which changes to a file are written."""

import csv
import dataclasses
import io
import itertools
import os
import re
from pathlib import Path

from box_keras.core.errors import InputError
from box_keras.core.messages import guarded
from box_keras.core.storage import draft_of
from box_keras.curation.editing.changes import Changes, facts_of
from box_keras.curation.editing.document import Document
from box_keras.curation.editing.obo import edit_obo
from box_keras.curation.editing.path_list import edit_paths
from box_keras.curation.editing.proof import check_result
from box_keras.curation.editing.table import TableEditor, guard_notes
from box_keras.curation.lists.decisions import Decision
from box_keras.data import decoding, files, formats
from box_keras.data.draft import Draft
from box_keras.data.options import ReadOptions
from box_keras.data.paths import PathList
from box_keras.data.reading import Reading, assemble
from box_keras.data.tables import by_user
from box_keras.data.tables.links import LinkTable
from box_keras.graphs.revisions import NamedFact, has_facts

_DIGIT = re.compile(r"\d")


@dataclasses.dataclass
class Editor:
    """`reading` is how the file was read with `options`. `notes` gets what to check."""

    path: Path
    reading: Reading
    options: ReadOptions
    changes: Changes
    notes: list[str] = dataclasses.field(default_factory=list)

    def copy(self, output: str | os.PathLike[str]) -> bytes:
        """Returns the edited file, which is tried out beside `output`."""
        content, origin, renamed = files.load(self.path)[0], self.reading.origin, {}
        if content != self.path.read_bytes():
            raise InputError(
                f"{self.path} is compressed. Unpack it, so that its lines can be kept."
            )
        if not isinstance(origin, PathList) or any(origin.ids):
            self._require_ids()
        document = Document(content, self.reading.encoding or "utf-8")
        if isinstance(origin, LinkTable):
            ignored = set(by_user.find(origin.table, self.options.roles()).get("ignore", ()))
            self.notes += TableEditor(document, origin, self.changes).edit(self._spellings, ignored)
        elif isinstance(origin, PathList):
            renamed = edit_paths(document, origin, self.changes, self.notes)
        else:
            edit_obo(document, self.changes, self._spellings)
        with draft_of(output) as trial:
            trial.write_bytes(content := document.encoded())
            options = dataclasses.replace(self.options, encoding=self.reading.encoding)
            try:
                draft = formats.parse(trial, options)[0]
            except InputError as error:
                raise InputError(f"With these changes it could not be read: {error}") from None
        self._check(draft, renamed)
        return content

    def update(self) -> bytes:
        """Returns a SPARQL Update, which is tried out on the file's triples."""
        import pyoxigraph

        from box_keras.curation.editing.iris import Iris
        from box_keras.curation.editing.sparql import Update
        from box_keras.data.ontologies import rdf, rdf_syntax

        store = pyoxigraph.Store()
        text = decoding.decode(files.load(self.path)[0], self.options.encoding)[0]
        store.extend(rdf_syntax.triples(text, self.reading.format))
        iris = Iris(text, self.reading.format, store)
        update = Update(store, iris, self.changes, self._spellings, self.options.language).text()
        store.update(update, base_iri=rdf_syntax.BASE)
        self._check(rdf.parse(store), {})
        if iris.needs_base:
            update = f"BASE <{self.path.absolute().as_uri()}>\n{update}"
            self.notes.append(
                f"{self.path} has relative IRIs, so the update's first line gives that file's "
                "place as their base. If you load the file with another base, write that there."
            )
        return update.encode()

    def edges(self) -> bytes:
        """Returns all facts as CSV. An entity that would else be lost, or its definition, has a
        row without a relation and a tail.
        """
        data, text = self.changes.after, io.StringIO()
        labels = dict(zip(data.names, data.labels, strict=True))
        definitions = dict(zip(data.names, data.definitions, strict=True))
        heads, lone = {head for head, _, _ in facts_of(data)}, list[NamedFact]()
        for name, is_used in zip(data.names, has_facts(data), strict=True):
            lone += [(name, "", "")] * bool(
                name not in heads and (definitions[name] or not is_used)
            )
        facts = itertools.chain(facts_of(data), lone)
        rows = ((*x, labels[x[0]], labels.get(x[2], ""), definitions[x[0]]) for x in facts)
        header = "head", "relation", "tail", "head_label", "tail_label", "definition"
        width = 6 if any(data.definitions) else 5 if any(data.labels) else 3
        csv.writer(text).writerow(header[:width])
        csv.writer(text).writerows(map(guarded, row[:width]) for row in rows)
        new = (
            x for one in self.changes.new.values() for x in (one.head, one.label, one.definition)
        )
        self.notes += guard_notes([one for one in dict.fromkeys(new) if guarded(one) != one])
        return text.getvalue().encode()

    def _spellings(self, row: Decision) -> list[NamedFact]:
        is_reversed = self.options.direction == "reverse"
        return [
            (row.tail, one.name, row.head)
            if one.swapped != is_reversed
            else (row.head, one.name, row.tail)
            for one in self.reading.relations
            if one.used_as == row.relation
        ]

    def _require_ids(self) -> None:
        has_ids = self.changes.ids.are_codes()
        for id, row in self.changes.new.items():
            if has_ids and not (self.changes.label(id) or _DIGIT.search(id)):
                raise row.refusal("A new entity needs an id as head, and its name as head_label.")

    def _check(self, draft: Draft, renamed: dict[str, str]) -> None:
        result = assemble(draft, self.options, self.reading.source, self.reading.format)
        self.notes += check_result(result.require_hierarchy(), self.changes, renamed)
