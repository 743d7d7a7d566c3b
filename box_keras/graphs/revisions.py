"""Two versions of a hierarchy, in one numbering."""

import warnings
from collections.abc import Sequence

import numpy as np

from box_keras.core.errors import DataWarning, InputError, Option
from box_keras.core.messages import listed, printable
from box_keras.graphs.edges import PairSet, as_edges
from box_keras.graphs.hierarchy import IS_A, Hierarchy

NamedFact = tuple[str, str, str]
_Lists = Sequence[Sequence[str]]


def revised(old: Hierarchy, newer: Hierarchy) -> Hierarchy:
    """Returns the facts of `newer`. Old entities and relations all keep their numbers."""
    if newer.relations[0] != old.relations[0]:
        raise InputError(
            f"The model's first relation is {old.relations[0]}, and the newer hierarchy's is "
            f"{newer.relations[0]}. If they are one, rename it: "
            f"{Option('relations', f'{old.relations[0]}={newer.relations[0]}')}."
        )
    return _joined(old, newer, newer.names, keeps_facts=False)


def with_additions(old: Hierarchy, more: Hierarchy) -> Hierarchy:
    """Returns the facts of both. `more` may name an old entity by any text that only it has.

    But a mere synonym that gets a parent or a label is a new entity: many are narrower terms.
    """
    names, namesakes = list(more.names), []
    known = {*old.names, *old.labels, *(id for ids in old.alternative_ids for id in ids)}
    synonyms = {text for texts in old.synonyms for text in texts} - known
    has_parent = set(_edges(more, old.relations[0])[:, 0].tolist())
    for at, name in enumerate(names):
        if name in synonyms and (at in has_parent or more.labels[at]):
            namesakes.append(name)
        elif name in known or name in synonyms:  # a shared one is refused, with its candidates
            names[at] = old.names[old.index.numbers([name])[0]]
    if namesakes:
        text = (
            f"These are added as new entities, but are synonyms of old ones: {listed(namesakes)}. "
            "To give an old entity a parent, name it by its id or label."
        )
        warnings.warn(printable(text), DataWarning, stacklevel=4)
    return _joined(old, more, names, keeps_facts=True)


def pairs_beyond(one: Hierarchy, other: Hierarchy, relation: str) -> np.ndarray:
    """Returns the pairs that `one` states and `other` does not. They share a numbering."""
    pairs = one.edges(relation)
    return pairs[~PairSet(_edges(other, relation)).contains(pairs)]


def facts_beyond(one: Hierarchy, other: Hierarchy) -> list[NamedFact]:
    return [
        (head, relation, tail)
        for relation in one.relations
        for head, tail in one.named(pairs_beyond(one, other, relation))
    ]


def has_facts(hierarchy: Hierarchy) -> np.ndarray:
    """Marks the entities that some fact names. A retired one has none."""
    ends = np.concatenate([hierarchy.edges(one).ravel() for one in hierarchy.relations])
    return np.bincount(ends, minlength=hierarchy.n_entities) > 0


def _joined(old: Hierarchy, new: Hierarchy, names: Sequence[str], keeps_facts: bool) -> Hierarchy:
    numbers = dict(zip(old.names, range(old.n_entities), strict=True))
    number = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)

    def column(before: Sequence[str], after: Sequence[str]) -> list[str]:
        texts = np.array([*before, *[""] * (len(numbers) - len(before))], dtype=object)
        given = np.array(after, dtype=object)
        texts[number[given != ""]] = given[given != ""]
        return texts.tolist()

    # A label that passes to another id must not become ambiguous.
    taken = set() if keeps_facts else set(new.labels)
    labels = ["" if label in taken else label for label in old.labels]
    edges = {}
    for relation in dict.fromkeys([*old.relations, *new.relations]):
        kept = _edges(old, relation) if keeps_facts else as_edges([])
        edges[relation] = np.concatenate([kept, number[_edges(new, relation)]])
    if IS_A in edges and old.relations[0] != IS_A:
        raise InputError(f"The model has no {IS_A}. Name these facts' relation {old.relations[0]}.")
    further = new.transitive.difference(old.relations if keeps_facts else (), new.relations[:1])
    return Hierarchy(
        list(numbers),
        edges,
        transitive=further | old.transitive,
        labels=column(labels, new.labels),
        definitions=column(old.definitions, new.definitions),
        synonyms=_lists(old.synonyms, new.synonyms, number, keeps_facts),
        alternative_ids=_lists(old.alternative_ids, new.alternative_ids, number, keeps_facts),
        source=old.source if keeps_facts else new.source,
        title=old.title if keeps_facts else new.title or old.title,
        version=old.version if keeps_facts else new.version,
        format=old.format if keeps_facts else new.format,
        obsolete=old.obsolete if keeps_facts else new.obsolete,
    )


def _lists(old: _Lists, new: _Lists, number: np.ndarray, adds: bool) -> _Lists | None:
    """Joins synonyms. A whole newer hierarchy that has any replaces those of its entities."""
    if not any(old) and not any(new):
        return None
    replaces = not adds and any(new)
    passed_on = {text for texts in new for text in texts} if replaces else set()
    joined = [[text for text in texts if text not in passed_on] for texts in old]
    joined += [[] for _ in range(len(old), number.max(initial=-1) + 1)]
    for at, texts in zip(number.tolist(), new, strict=True):
        joined[at] = [*([] if replaces else joined[at]), *texts]
    return joined


def _edges(hierarchy: Hierarchy, relation: str) -> np.ndarray:
    return hierarchy.edges(relation) if relation in hierarchy.relations else as_edges([])
