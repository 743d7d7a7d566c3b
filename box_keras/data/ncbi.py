"""NCBI Taxonomy's dump: `nodes.dmp` has the edges, and `names.dmp` beside it has the labels."""

from collections.abc import Iterator

from box_keras.data.decoding import decode
from box_keras.data.draft import Draft
from box_keras.data.lines import clean, lines
from box_keras.errors import InputError
from box_keras.graphs.hierarchy import IS_A
from box_keras.messages import quoted


def parse(nodes: str, names: bytes | None, encoding: str | None = None) -> Draft:
    """Reads the text of `nodes.dmp`, and the bytes of `names.dmp` if there is one."""
    draft = Draft("taxon and parent ids; no labels, as no names.dmp is beside it", directed=True)
    for number, line, fields in _rows(nodes):
        if len(fields) < 2 or not (fields[0].isdigit() and fields[1].isdigit()):
            raise InputError(
                f"Line {number:,} does not start with a taxon's id and its parent's: "
                f"{quoted(line)}. Give --data the dump's nodes.dmp; names.dmp is found beside it."
            )
        draft.declare(fields[0])
        draft.add(fields[0], IS_A, fields[1])
    if names is not None:
        draft.layout = "taxon and parent ids, with the scientific names of names.dmp"
        text, _, draft.warnings = decode(names, encoding)
        for _, _, fields in _rows(text):
            if fields[3:4] == ["scientific name"] and fields[0] in draft.numbers:
                draft.annotate(fields[0], clean(fields[1]))
    return draft


def _rows(text: str) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(lines(text), 1):
        if line.strip() and not line.startswith("#"):
            yield number, line, [field.strip() for field in line.split("\t|", 4)[:4]]
