"""Proposes parents for new terms, from their names and definitions. It needs the text extra.

  box-keras place --model_dir=DIR --term=banjo --definition="a plucked instrument with a drum"
  box-keras place --model_dir=DIR --terms=terms.csv --output=proposals.csv

A parent may be another of the new terms. Children are those of the parent that probably belong
under the term. In the column decision, write accepted beside each row that you want, and pass the
file to apply or extend. Or review it on the page of report --proposals.
"""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

import box_keras
from box_keras.core.errors import InputError
from box_keras.core.messages import quoted
from box_keras.core.outputs import FileKind, Output, opening
from box_keras.data.lines import clean
from box_keras.space.export.versions import newest
from box_keras.text.files import DEFAULT_ENCODER
from trainers.command import Command, note, required
from trainers.data_flags import ENCODING
from trainers.flag import Flag
from trainers.model_flags import MODEL_DIR, load_model
from trainers.output import CSV, print_rows, save_csv, style_of
from trainers.progress_bar import ProgressBar

if TYPE_CHECKING:
    from box_keras.curation.lists.terms import NewTerm
    from box_keras.graphs.hierarchy import Hierarchy

_SHOWN = ("term", "id", "rank", "parent", "parent_label", "probability", "children")
_TERMS = (
    "Instead, a file with one term a line, perhaps with a tab and a definition; or a table or JSON "
    "list with term, and optionally definition and id. With an id, the term becomes a label."
)
_ENCODER = "A model on the Hugging Face hub, or a folder, with tokenizer.json and onnx/model.onnx."

ENCODER = Flag("encoder", str, _ENCODER, DEFAULT_ENCODER)

FLAGS = (
    MODEL_DIR,
    Flag("term", str, "The name of one new term."),
    Flag("definition", str, "Its definition, if it has one."),
    Flag("id", str, "The id that it is to get, if not its name."),
    Flag("terms", str, _TERMS),
    ENCODING,
    Flag("output", str, "Also write the proposals to this CSV file."),
    Flag("limit", int, "The most parents for each term.", 5, least=1),
    ENCODER,
    CSV,
)


def run(values: flags.FlagValues, _: list[str]) -> None:
    from box_keras.curation.lists.proposals import COLUMNS
    from box_keras.data.lists.records import joined

    style = style_of(values)
    newest(required(values, "model_dir"))
    terms = _terms(values)
    kind = FileKind("a list of proposals that nobody has reviewed", ("csv",), _is_unreviewed)
    output = values.output and Output(values.output, kind, [values.terms])
    space = load_model(values)
    _refuse_taken_ids(terms, space.hierarchy)
    with contextlib.closing(ProgressBar()) as bar:
        encoder = box_keras.TextEncoder(values.encoder, lambda *done: bar.show("texts", *done))
        placer = box_keras.Placer(space, encoder, progress=bar.show)
        found = placer.positions(terms, values.limit)
    old = set(space.names)
    new = {one.id or one.term: one.term for one in terms if (one.id or one.term) not in old}
    rows = [
        term._asdict()
        | {"rank": rank, "parent_label": new.get(one.parent) or space.label(one.parent)}
        | {"parent": one.parent, "probability": one.probability}
        | {"children": joined(id for id, chance in one.children.items() if chance > 0.5)}
        | {"decision": ""}
        for term, positions in zip(terms, found, strict=True)
        for rank, one in enumerate(positions, 1)
    ]
    if output:
        save_csv(output, COLUMNS, rows)
        note(f"Wrote {output.path}. Mark rows as accepted, and pass it to apply or extend.")
    print_rows(_SHOWN if style == "table" else COLUMNS, rows, style)


def _refuse_taken_ids(terms: list["NewTerm"], data: "Hierarchy") -> None:
    from box_keras.curation.lists.ids import Ids

    ids = Ids(data)
    for term in terms:
        if clash := ids.clash(term.term, term.id or term.term):
            raise InputError(f"{clash} Give {quoted(term.term)} another id, or none.")


def _is_unreviewed(path: Path) -> bool:
    from box_keras.curation.lists.proposals import COLUMNS, NEEDED
    from box_keras.data.lists.records import rows_if_any

    if not opening(path).startswith(",".join(COLUMNS[:6]).encode()):
        return False
    rows = [fields for _, fields in rows_if_any(path, NEEDED, NEEDED)]
    return bool(rows) and not any(row.get("decision") or row.keys() - {*COLUMNS} for row in rows)


def _terms(values: flags.FlagValues) -> list["NewTerm"]:
    one = [clean(values[name].value or "") for name in ("term", "definition", "id")]
    if any(one) if values.terms else not one[0]:
        raise InputError("Give either --term, perhaps with --definition and --id, or --terms.")
    from box_keras.curation.lists.terms import NewTerm, read_terms

    path = values.terms
    return read_terms(path, values.encoding) if path else [NewTerm(*one)]


COMMAND = Command(__doc__, FLAGS, run)

if __name__ == "__main__":
    COMMAND.main()
