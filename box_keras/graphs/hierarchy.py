"""`Hierarchy`: named entities and the relations stated between them."""

import functools
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from box_keras.core.errors import DataWarning, InputError
from box_keras.core.messages import printable
from box_keras.graphs import closure as transitivity
from box_keras.graphs import joint
from box_keras.graphs.direction import direction_doubt
from box_keras.graphs.edges import as_edges, distinct
from box_keras.graphs.facts import IS_A, facts_of, nodes_of, numbered, rows_of
from box_keras.graphs.names import NameIndex, spellings
from box_keras.graphs.order import reached
from box_keras.graphs.texts import TextLists, Texts, by_id, one_each, several_each

if TYPE_CHECKING:
    import networkx


class Hierarchy:
    """Entities, numbered from 0, and the (head, tail) pairs of each relation.

    A fact reads as a sentence: `dog is_a animal`. The first relation is the backbone: it is
    transitive, and every further relation is inherited along it at both ends.

    >>> animals = Hierarchy.from_edges([("dog", "mammal"), ("mammal", "animal")])
    >>> animals.named(animals.closure())
    [('dog', 'mammal'), ('dog', 'animal'), ('mammal', 'animal')]

    Args:
        names: Each entity's unique id, as text.
        edges: For each relation's name, its (head, tail) entity numbers, shape (m, 2).
            Repeats and self-loops are dropped. The members of a cycle are equivalent.
        transitive: The further relations that are transitive.
        labels: Each entity's label for people, `""` where it has none, or a mapping from ids.
        definitions: Each entity's definition, likewise.
        synonyms: Each entity's other names for people, or a mapping from ids to those.
        alternative_ids: Likewise its other ids, such as those of entities merged into it. A
            lookup tries ids, then labels, then these, and then synonyms.
        source: Where the data came from, such as a file's name or `wordnet:joint`.
        title: What the data calls itself.
        version: Which of its releases this is.
        format: That of the file from which it was read, such as `obo` or `paths`.
        obsolete: The ids that the data has withdrawn, each with the ids that it offers instead.
    """

    def __init__(
        self,
        names: Sequence[str],
        edges: Mapping[str, Any],
        *,
        transitive: Collection[str] = (),
        labels: Texts | None = None,
        definitions: Texts | None = None,
        synonyms: TextLists | None = None,
        alternative_ids: TextLists | None = None,
        source: str = "",
        title: str = "",
        version: str = "",
        format: str = "",
        obsolete: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.names = tuple(names)
        self.labels = one_each("labels", labels, self.names)
        self.definitions = one_each("definitions", definitions, self.names)
        self.synonyms = several_each("synonyms", synonyms, self.names)
        self.alternative_ids = several_each("alternative ids", alternative_ids, self.names)
        self.source, self.title, self.version = source, str(title), str(version)
        self.format = format
        self.obsolete = {id: tuple(others) for id, others in (obsolete or {}).items()}
        self.index = NameIndex(self.names, self.labels, self.alternative_ids, self.synonyms)
        if not edges:
            raise InputError("A hierarchy needs at least one relation, but `edges` is empty.")
        self.relations = tuple(edges)
        self._edges = {name: _checked(name, edges[name], len(self.names)) for name in edges}
        for name in transitive:
            self.slot(name)
        self.transitive = frozenset([self.relations[0], *transitive])

    @classmethod
    def from_edges(
        cls, pairs: Iterable[Iterable[Any]], relation: str = IS_A, *, direction: str | None = None
    ) -> "Hierarchy":
        """Builds a hierarchy of one relation from (child, parent) names. See `from_facts`."""
        facts = ((head, relation, tail) for head, tail in rows_of(pairs, "child", "parent"))
        return _doubted(Hierarchy(*numbered(facts, direction)), direction)

    @classmethod
    def from_facts(
        cls,
        facts: Iterable[Iterable[Any]],
        transitive: Collection[str] = (),
        *,
        direction: str | None = None,
    ) -> "Hierarchy":
        """Builds a hierarchy from (head, relation, tail) names. Of several, one is `is_a`.

        `2` and `2.0` both name the entity `"2"`. A tail that is `None`, NaN or NA gives no edge.
        Facts that look reversed are a `DataWarning`, unless `direction` is `reverse`, which swaps
        the ends of each, or `forward`, which confirms them.
        """
        names, edges = numbered(rows_of(facts, "head", "relation", "tail"), direction)
        return _doubted(Hierarchy(names, edges, transitive=transitive), direction)

    @classmethod
    def from_networkx(
        cls,
        graph: "networkx.DiGraph",
        transitive: Collection[str] = (),
        *,
        direction: str | None = None,
    ) -> "Hierarchy":
        """Builds a hierarchy from a graph whose edges point from child to parent.

        An edge's relation is its `relation` attribute, or else its key in a multigraph if that is
        text, or else `is_a`. Nodes may have the attributes `label`, `definition`, `synonyms` and
        `alternative_ids`. Names and `direction` are as in `from_facts`.
        """
        if not hasattr(graph, "is_directed"):
            raise InputError(
                f"from_networkx takes a DiGraph. Received a {type(graph).__name__}; for a "
                "DataFrame or a file, use read_hierarchy."
            )
        if not graph.is_directed():
            raise InputError("The graph is undirected. Pass a DiGraph of child -> parent edges.")
        nodes = nodes_of(graph)
        hierarchy = Hierarchy(
            *numbered(facts_of(graph), direction, nodes),
            transitive=[*transitive, *graph.graph.get("transitive", ())],
            labels=[data.get("label", "") for data in nodes.values()],
            definitions=[data.get("definition", "") for data in nodes.values()],
            synonyms=[data.get("synonyms", ()) for data in nodes.values()],
            alternative_ids=[data.get("alternative_ids", ()) for data in nodes.values()],
            title=graph.graph.get("title", ""),
            version=graph.graph.get("version", ""),
        )
        return _doubted(hierarchy, direction)

    def to_networkx(self) -> "networkx.DiGraph":
        """Returns the stated edges, head to tail: a `MultiDiGraph` if the hierarchy is joint."""
        import networkx

        graph = networkx.MultiDiGraph() if self.is_joint else networkx.DiGraph()
        graph.graph["transitive"] = sorted(self.transitive)
        for name, label, definition in zip(self.names, self.labels, self.definitions, strict=True):
            graph.add_node(name, label=label, definition=definition)
        for key in ("synonyms", "alternative_ids"):
            networkx.set_node_attributes(graph, by_id(self.names, getattr(self, key)), key)
        graph.graph |= {key: text for key in ("title", "version") if (text := getattr(self, key))}
        for relation in self.relations:
            graph.add_edges_from(self.named(self.edges(relation)), relation=relation)
        return graph

    @property
    def n_entities(self) -> int:
        return len(self.names)

    @property
    def n_nodes(self) -> int:
        """The number of boxes: one for each entity and relation."""
        return len(self.names) * len(self.relations)

    @property
    def is_joint(self) -> bool:
        return len(self.relations) > 1

    def slot(self, relation: str | None = None) -> int:
        """Returns a relation's position. Here and below, `None` means the backbone."""
        if relation is None:
            return 0
        for spelling in spellings(relation) if isinstance(relation, str) else ():
            if spelling in self.relations:
                return self.relations.index(spelling)
        known = ", ".join(self.relations)
        raise InputError(f"Unknown relation {relation!r}. This hierarchy has: {known}.")

    def relation_code(self, relation: str) -> int:
        """Returns the value of a joint model's `relation` input that asks `head relation tail`.

        >>> cars = Hierarchy.from_facts([("sedan", "is_a", "car"), ("car", "has_part", "door")])
        >>> cars.relation_code("is_a"), cars.relation_code("has_part")
        (0, 1)
        """
        return joint.fact_code(self.slot(relation))

    def tail_nodes(self, relation: str | None = None) -> range:
        """Returns the nodes of the boxes that stand for a relation's tails, entity by entity."""
        start = joint.node(self.slot(relation), 0, self.n_entities)
        return range(start, start + self.n_entities)

    def fact_nodes(self, pairs: np.ndarray, relation: str | None = None) -> np.ndarray:
        """Returns the two nodes whose boxes decide each of a relation's (head, tail) pairs."""
        return joint.fact_nodes(pairs, self.slot(relation), self.n_entities)

    def edges(self, relation: str | None = None) -> np.ndarray:
        """Returns the stated pairs of a relation, sorted."""
        return self._edges[self.relations[self.slot(relation)]]

    def closure(self, relation: str | None = None) -> np.ndarray:
        """Returns the pairs of distinct entities joined by a path within one relation."""
        return transitivity.closure(self.edges(relation), self.n_entities)

    def reduction(self, relation: str | None = None) -> np.ndarray:
        """Returns the stated pairs that no longer path within the relation implies."""
        return transitivity.reduction(self.edges(relation), self.n_entities)

    def containment_graph(self) -> np.ndarray:
        """Returns the (inner, outer) edges between all `n_nodes` boxes. See `graphs.joint`."""
        return self._containment_graph

    @functools.cached_property
    def _containment_graph(self) -> np.ndarray:
        transitive = [relation in self.transitive for relation in self.relations]
        graph = joint.containment_graph(list(self._edges.values()), transitive, self.n_entities)
        graph.flags.writeable = False
        return graph

    def implied(self, relation: str | None = None, heads: np.ndarray | None = None) -> np.ndarray:
        """Returns the pairs of distinct entities for which a relation follows by the rules."""
        slot = self.slot(relation)
        heads = np.arange(self.n_entities) if heads is None else heads
        pairs = transitivity.closure(self.containment_graph(), self.n_nodes, heads)
        pairs = pairs[joint.slot_of(pairs[:, 1], self.n_entities) == slot]
        return distinct(joint.entity_of(pairs, self.n_entities))

    def with_edges(self, edges: Mapping[str, np.ndarray]) -> "Hierarchy":
        """Returns a hierarchy of the same entities, with these relations' edges replaced."""
        return self._with(range(self.n_entities), {**self._edges, **edges})

    def subset(self, entities: np.ndarray) -> "Hierarchy":
        """Returns the given entity numbers, in that order, and the edges among them."""
        number = np.full(self.n_entities, -1)
        number[entities] = np.arange(len(entities))
        edges = {relation: number[pairs] for relation, pairs in self._edges.items()}
        inside = {relation: pairs[(pairs >= 0).all(axis=1)] for relation, pairs in edges.items()}
        return self._with(np.asarray(entities).tolist(), inside)

    def below(self, name: str) -> "Hierarchy":
        """Returns an entity, its descendants, and the edges among them."""
        inside = reached(self.edges()[:, ::-1], self.n_entities, self.index.numbers([name]))
        part = self.subset(np.flatnonzero(inside))
        part.source = f"{self.source} below {name}".strip()
        return part

    def named(self, pairs: np.ndarray) -> list[tuple[str, str]]:
        """Returns pairs of entity numbers as pairs of names."""
        return [(self.names[head], self.names[tail]) for head, tail in pairs.tolist()]

    def _with(self, entities: Sequence[int], edges: Mapping[str, np.ndarray]) -> "Hierarchy":
        def picked(column: Sequence[Any]) -> Any:
            return [column[entity] for entity in entities] if any(column) else None

        return Hierarchy(
            [self.names[entity] for entity in entities],
            edges,
            transitive=self.transitive,
            labels=picked(self.labels),
            definitions=picked(self.definitions),
            synonyms=picked(self.synonyms),
            alternative_ids=picked(self.alternative_ids),
            source=self.source,
            title=self.title,
            version=self.version,
            format=self.format,
            obsolete=self.obsolete,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"format": "", "obsolete": {}} | state)  # new since release 0.2.0
        if "synonyms" not in state:  # as release 0.1.0 pickled it
            self.synonyms = self.alternative_ids = ((),) * self.n_entities
            self.title = self.version = ""
            self.index = NameIndex(self.names, self.labels)

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(pairs):,} {name}" for name, pairs in self._edges.items())
        return f"<Hierarchy of {self.n_entities:,} entities: {counts}>"


def check_hierarchy(taker: str, value: object) -> None:
    """Refuses anything but a `Hierarchy`, such as a DataFrame, and says how to make one."""
    if not isinstance(value, Hierarchy):
        raise InputError(
            f"{taker} takes a Hierarchy. Received a {type(value).__name__}; use read_hierarchy for "
            "a DataFrame or a file, Hierarchy.from_edges or Hierarchy.from_networkx."
        )


def _doubted(data: Hierarchy, direction: str | None) -> Hierarchy:
    """Warns the caller's caller if the edges look reversed, and no direction was given."""
    backbone = data.relations[0], data.edges(), data.names, data.labels
    if direction is None and (doubt := direction_doubt(*backbone)):
        warnings.warn(printable(doubt), DataWarning, stacklevel=3)
    return data


def _checked(relation: str, pairs: Any, n_entities: int) -> np.ndarray:
    pairs = np.asarray(pairs)
    if pairs.size and (pairs.dtype.kind not in "iu" or pairs.shape[1:] != (2,)):
        raise InputError(
            f"The {relation} edges must be integers of shape (m, 2). Received {pairs.dtype} "
            f"of shape {pairs.shape}. For names, use Hierarchy.from_edges."
        )
    outside = pairs[(pairs < 0) | (pairs >= n_entities)]
    if outside.size:
        raise InputError(
            f"Entity ids must be from 0 to {n_entities - 1}, "
            f"but the {relation} edges have {outside[0]}."
        )
    edges = distinct(as_edges(pairs))
    edges.flags.writeable = False
    return edges
