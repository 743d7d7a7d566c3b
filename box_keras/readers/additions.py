"""A file of further facts. Unlike a whole hierarchy it needs no `is_a`, and has few hints."""

import os
import warnings
from pathlib import Path

from box_keras.errors import DataWarning, InputError
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import IS_A, Hierarchy
from box_keras.readers import formats
from box_keras.readers.options import ReadOptions, assignments, names
from box_keras.readers.reading import hierarchy_of
from box_keras.readers.relations import Relation, stated_relations
from box_keras.readers.spellings import meaning
from box_keras.readers.terms import read_proposals
from box_keras.readers.text import listed, printable


def read_additions(
    path: str | os.PathLike[str], onto: Hierarchy, options: ReadOptions | None = None
) -> Hierarchy:
    """Reads facts, or the proposals of `place`, under the names of `onto`'s relations.

    A relation that `onto` lacks is left out, unless `options.relations` names it.
    """
    options, draft = options or ReadOptions(), read_proposals(path)
    try:
        draft = draft or formats.parse(Path(path), options)[0]
        relations = stated_relations(draft, reverse=options.direction == "reverse")
        for relation in relations:
            _match(relation, onto, {old: new or old for new, old in assignments(options.relations)})
            relation.transitive |= relation.used_as in names(options.transitive)
        left = listed(one.name for one in relations if not one.used_as)
        left = left and f"The model has no relation {left}. To add one, name it in --relations."
        if not any(one.used_as for one in relations):
            raise InputError(left or f"There are no facts. It was read as {draft.layout}.")
    except InputError as error:
        raise InputError(printable(f"{path}: {error}")) from None
    for warning in filter(None, [*draft.warnings, left]):
        warnings.warn(printable(f"{path}: {warning}"), DataWarning, stacklevel=2)
    backbone = Relation("", as_edges([]), used_as=onto.relations[0])
    return hierarchy_of(draft, [backbone, *relations], Path(path).name)


def _match(relation: Relation, onto: Hierarchy, asked: dict[str, str]) -> None:
    usual, is_swapped = meaning(relation.name, loose=True) or ("", False)
    if relation.name in asked:
        relation.used_as = asked[relation.name]
    elif relation.name in onto.relations:
        relation.used_as = relation.name
    elif usual in onto.relations or usual in asked:
        relation.used_as, relation.swapped = asked.get(usual, usual), is_swapped
    elif relation.name == IS_A:  # also the name of a relation that the file does not name
        relation.used_as = onto.relations[0]
