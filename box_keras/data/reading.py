"""`Reading`: the hierarchy made of a draft, with an account of how it came about."""

import dataclasses
from typing import Any

import numpy as np

from box_keras.core.errors import InputError
from box_keras.core.messages import quoted
from box_keras.data import languages, shape
from box_keras.data.draft import Direction, Draft
from box_keras.data.options import ReadOptions
from box_keras.data.relations import NoChoiceError, Relation, choose, stated_relations
from box_keras.graphs.direction import NARROWING, direction_doubt, roots_and_leaves
from box_keras.graphs.hierarchy import Hierarchy

_UNUSED = "edges of other relations"
_TYPED_BY_HAND = ("table", "csv", "tsv", "xlsx", "paths", "outline", "json")
_ONTOLOGIES = ("obo", "obographs", "turtle", "ntriples", "rdfxml", "jsonld")


@dataclasses.dataclass
class Reading:
    """How a source was understood.

    Attributes:
        layout: Which columns, keys or axioms were read, as a phrase.
        relations: Every relation in the source, those in use first.
        dropped: How many things of each kind were passed over.
        hierarchy: The result, or `None` if the user has yet to choose a relation.
        problem: Why there is no hierarchy.
        origin: The draft's. Likewise `unread`.
    """

    source: str
    format: str
    encoding: str | None
    layout: str
    relations: list[Relation]
    dropped: dict[str, int]
    warnings: list[str]
    hierarchy: Hierarchy | None = None
    problem: str = ""
    origin: object = None
    unread: dict[str, int] = dataclasses.field(default_factory=dict)

    def require_hierarchy(self) -> Hierarchy:
        """Returns the hierarchy, or raises the `InputError` that says why there is none."""
        if self.hierarchy is None:
            raise InputError(self.problem)
        return self.hierarchy

    def sample_facts(self, count: int = 3) -> list[str]:
        """Returns a few facts of each relation in use, as sentences, with labels where known."""
        if self.hierarchy is None:
            return []
        names, facts = _display_names(self.hierarchy), []
        for relation in self.hierarchy.relations:
            edges = self.hierarchy.edges(relation)
            for part in np.array_split(edges, min(count, len(edges))):
                # Two ends with one label would not show the direction.
                head, tail = max(part[:50], key=lambda pair: names[pair[0]] != names[pair[1]])
                facts.append(f"{names[head]} {relation} {names[tail]}")
        return facts

    def left_out(self) -> dict[str, int]:
        """Counts what the source has and the hierarchy lacks: other relations, then the rest."""
        unused = {f"{one.name} facts": len(one.edges) for one in self.relations if not one.used_as}
        dropped = {what: n for what, n in self.dropped.items() if what != _UNUSED}
        return unused | self.unread | dropped

    def summary(self) -> dict[str, Any]:
        """Returns all of this as JSON values, with each relation's nodes, edges and closure."""
        data = self.hierarchy
        return {
            "source": self.source,
            "format": self.format,
            "encoding": self.encoding,
            "layout": self.layout,
            "title": data.title if data else "",
            "version": data.version if data else "",
            "entities": data.n_entities if data else 0,
            "synonyms": sum(map(len, data.synonyms)) if data else 0,
            "alternative_ids": sum(map(len, data.alternative_ids)) if data else 0,
            "relations": {relation.name: _counted(relation) for relation in self.relations},
            "dropped": self.dropped,
            "samples": self.sample_facts(),
            "warnings": self.warnings,
        }


def begun(
    draft: Draft, options: ReadOptions, source: str, format: str, encoding: str | None = None
) -> Reading:
    """Cleans a draft's edges. No relation is chosen yet."""
    relations = stated_relations(draft, reverse=options.direction == "reverse")
    dropped = _dropped(draft)
    if not relations:
        passed = ", ".join(f"{what}: {count:,}" for what, count in dropped.items())
        raise InputError(
            f"There are no edges. It was read as {format}, {draft.layout}"
            + (f" (dropped {passed}). " if passed else ". ")
            + " ".join([*draft.warnings, "If that is wrong, give `format` or `columns`."])
        )
    reading = Reading(source, format, encoding, draft.layout, relations, dropped, draft.warnings)
    reading.origin, reading.unread = draft.origin, dict(+draft.unread)
    return reading


def assemble(
    draft: Draft, options: ReadOptions, source: str, format: str, encoding: str | None = None
) -> Reading:
    """Cleans a draft's edges, chooses its relations, and checks their shape."""
    reading = begun(draft, options, source, format, encoding)
    relations = reading.relations
    try:
        used = choose(relations, options, reading.warnings)
    except NoChoiceError as error:
        reading.problem = f"{source}: {error}"
        return reading
    relations.sort(key=lambda one: used.index(one.used_as) if one.used_as else len(used))
    reading.hierarchy = hierarchy_of(draft, relations, source, options.language)
    reading.hierarchy.format = format
    if format in _ONTOLOGIES:
        unused = (len(one.edges) for one in relations if not one.used_as)
        draft.dropped[_UNUSED] += sum(unused)
    reading.dropped = _dropped(draft)
    if options.direction is None:
        _check_direction(reading.hierarchy, draft.direction)
    doubt_direction = draft.direction is Direction.NAMED and options.direction is None
    reading.warnings += _shape_warnings(reading.hierarchy, options.cycles, doubt_direction)
    if format in _TYPED_BY_HAND and (doubt := shape.spelling_doubt(reading.hierarchy.names)):
        reading.warnings.append(doubt)
    return reading


def hierarchy_of(
    draft: Draft, relations: list[Relation], source: str, language: str | None = None
) -> Hierarchy:
    """Returns the relations that are in use, and their entities with texts in one language."""
    keep = np.zeros(len(draft.numbers), dtype=bool)
    keep[list(draft.declared - draft.obsolete)] = True
    parts: dict[str, list[np.ndarray]] = {}
    for relation in relations:
        if relation.used_as:
            keep[relation.edges] = True
            edges = relation.edges[:, ::-1] if relation.swapped else relation.edges
            parts.setdefault(relation.used_as, []).append(edges)
    names, kept, number = list(draft.numbers), np.flatnonzero(keep).tolist(), np.cumsum(keep) - 1
    languages.settle(draft, kept, language)
    synonyms = {
        names[at]: [text for text in texts if text != draft.labels.get(at)]
        for at, texts in draft.synonyms.items()
        if keep[at]
    }
    alternative_ids = {names[at]: ids for at, ids in draft.alternative_ids.items() if keep[at]}
    return Hierarchy(
        [names[at] for at in kept],
        {name: number[np.concatenate(edges)] for name, edges in parts.items()},
        transitive=[one.used_as for one in relations if one.used_as and one.transitive],
        labels=[draft.labels.get(at, "") for at in kept],
        definitions=[draft.definitions.get(at, "") for at in kept],
        synonyms=synonyms or None,
        alternative_ids=alternative_ids or None,
        source=source,
        title=draft.title,
        version=draft.version,
        obsolete={names[at]: draft.successors.get(at, ()) for at in sorted(draft.obsolete)},
    )


def _dropped(draft: Draft) -> dict[str, int]:
    return {what: count for what, count in sorted(draft.dropped.items()) if count}


def _check_direction(hierarchy: Hierarchy, direction: Direction) -> None:
    """Where no word says which end is the parent, the edges must narrow towards few roots."""
    relation, edges = hierarchy.relations[0], hierarchy.edges()
    if direction not in (Direction.USUAL, Direction.UNKNOWN) or relation not in NARROWING:
        return
    roots, leaves = roots_and_leaves(edges)
    if roots > leaves or (roots == leaves and direction is Direction.UNKNOWN):
        head, tail = (_display_names(hierarchy)[at] for at in edges[0])
        raise InputError(
            f"Nothing says which end of an edge is the parent. Pass `direction='forward'` for "
            f"{quoted(f'{head} {relation} {tail}')}, or `direction='reverse'` for "
            f"{quoted(f'{tail} {relation} {head}')}."
        )


def _shape_warnings(hierarchy: Hierarchy, cycles: str, doubt_direction: bool) -> list[str]:
    warnings = []
    for relation in hierarchy.relations:
        if relation not in hierarchy.transitive:
            continue
        edges = hierarchy.edges(relation)
        shape.check_depth(relation, edges)
        if report := shape.cycle_report(relation, edges, hierarchy.names):
            if cycles == "error":
                raise InputError(f"{report} Remove an edge of each, or pass `cycles='merge'`.")
            warnings.append(
                f"{report} The members of a cycle are treated as equivalent. "
                "`cycles='error'` makes this an error."
            )
    if doubt_direction:
        backbone = hierarchy.relations[0], hierarchy.edges()
        doubt = shape.linkage_doubt(*backbone) or direction_doubt(
            *backbone, hierarchy.names, hierarchy.labels
        )
        warnings += [doubt] if doubt else []
    return warnings


def _display_names(hierarchy: Hierarchy) -> list[str]:
    return [label or name for name, label in zip(hierarchy.names, hierarchy.labels, strict=True)]


def _counted(relation: Relation) -> dict[str, Any]:
    pairs = shape.closure_size(relation.edges)
    if pairs is None and relation.used_as and relation.transitive:
        raise shape.closure_too_large(relation.name)
    return {
        "nodes": int(np.count_nonzero(np.diff(np.sort(relation.edges, axis=None)))) + 1,
        "edges": len(relation.edges),
        "closure": pairs,
        "cycles": shape.has_cycles(relation.edges),
        "used": relation.used_as is not None,
        "used_as": relation.used_as,
        "transitive": relation.transitive,
        "symmetric": relation.symmetric,
    }
