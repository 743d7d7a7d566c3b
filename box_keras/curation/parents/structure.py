"""`Structure`: one relation as a graph, and what the facts around an entity say of its parents."""

import numpy as np
from scipy import sparse

from box_keras.graphs import joint
from box_keras.graphs.closure import reachability
from box_keras.graphs.edges import adjacency, as_edges, neighbours, spans
from box_keras.graphs.forest import Forest
from box_keras.graphs.hierarchy import Hierarchy

MOST_CHILDREN = 48
"""Of one entity that are looked at, so that a very large family costs no more than a usual one."""

Columns = dict[str, np.ndarray]
"""Named features, each with a value for every candidate."""


class Structure:
    """In every relation a fact's head is called the child, and its tail the parent.

    Attributes:
        parents: The stated facts, a row for each child. `children` is its transpose.
        above: Marks each entity and its ancestors. `below` is its transpose.
        n_below: The number of each entity's descendants, with itself.
        n_close: The number of each entity's children and grandchildren.
        others: The stated facts of all other relations.
    """

    def __init__(self, hierarchy: Hierarchy, relation: str) -> None:
        n, edges = hierarchy.n_entities, hierarchy.edges(relation)
        self._n, self._slot = n, hierarchy.slot(relation)
        self.is_backbone = self._slot == 0
        self.parents, self.children = adjacency(edges, n), adjacency(edges[:, ::-1], n)
        self.above = reachability(edges, n)
        self.above.sort_indices()
        self.below = sparse.csr_array(self.above.T)
        child_depth, parent_depth = np.diff(self.above.indptr)[edges.T]
        self._forest = Forest(edges, child_depth > parent_depth, n)
        self._beyond_forest = adjacency(self._forest.beyond(np.arange(n)), n)
        self.n_parents, self.n_children = (
            np.diff(self.parents.indptr),
            np.diff(self.children.indptr),
        )
        self.n_below = np.diff(self.below.indptr)
        self.n_close = self.children @ (1 + self.n_children)
        further = [hierarchy.edges(one) for one in hierarchy.relations if one != relation]
        rest = np.concatenate([as_edges([]), *further])
        self.others, self.other_heads = adjacency(rest, n), adjacency(rest[:, ::-1], n)
        self._kinds = self._implied = self.above
        if not self.is_backbone:
            both = [hierarchy.edges(), edges]
            self._kinds = adjacency(both[0], n)
            self._implied = reachability(joint.containment_graph(both, [True, True], n), 2 * n)

    def implied(self, entity: int, kept: np.ndarray) -> np.ndarray:
        """Returns the tails that follow for an entity, if `kept` were its only stated ones."""
        if self.is_backbone:
            return neighbours(self.above, kept)
        starts = np.append(row(self._kinds, entity), joint.node(1, kept, self._n))
        slots, entities = joint.split(neighbours(self._implied, starts), self._n)
        return entities[slots == 1]

    def is_related_otherwise(self, entity: int) -> bool:
        return bool(len(row(self.others, entity)) or len(row(self.other_heads, entity)))

    def company(
        self, tails: np.ndarray, heads_of: sparse.csr_array, hidden: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Finds the entities that have one of these tails too, and returns all their parents.

        With each comes a weight: one over the number of entities that share that tail.
        """
        family, at = families(heads_of, tails[:MOST_CHILDREN])
        is_seen = ~among(heads_of.indices[at], hidden)
        family, peers = family[is_seen], heads_of.indices[at[is_seen]]
        weights = 1 / (np.bincount(family)[family] + 1)
        return neighbours(self.parents, peers), np.repeat(weights, self.n_parents[peers])

    def by_other_relations(self, entity: int, hidden: np.ndarray, found: np.ndarray) -> Columns:
        """For example, a part of a leaf is often a kind of what is part of an organ."""
        tails = row(self.others, entity)
        parents, weights = self.company(tails, self.other_heads, hidden)
        seen = tails[~among(tails, hidden)]
        family, at = families(self.others, found)

        def relates_to(some: np.ndarray) -> np.ndarray:
            return (
                np.bincount(family, among(self.others.indices[at], np.sort(some)), len(found)) > 0
            )

        return {
            "has_other_facts": np.full(len(found), len(tails) > 0),
            "it_has_other_facts": np.bincount(family, minlength=len(found)) > 0,
            "is_other_tail": among(found, tails),
            "is_other_head": among(found, row(self.other_heads, entity)),
            "above_other_tail": totals(found, neighbours(self.above, seen)) > 0,
            "below_other_tail": self.is_under(found, tails).any(axis=1),
            "peers_under_it": np.log1p(totals(found, parents)),
            "share_of_peers": totals(found, parents, weights),
            "same_other_tail": relates_to(tails),
            "parallel_fact": relates_to(neighbours(self.parents, seen)),
            "parallel_fact_above": relates_to(neighbours(self.above, seen)),
        }

    def by_kept_parents(self, kept: np.ndarray, hidden: np.ndarray, found: np.ndarray) -> Columns:
        """What the parents that are not in question say of one more."""
        parents, weights = self.company(kept, self.children, hidden)
        family, at = families(self.parents, found)
        is_shared = among(self.parents.indices[at], np.sort(neighbours(self.parents, kept)))
        return {
            "has_parent": np.full(len(found), len(kept) > 0),
            "has_parents": np.full(len(found), len(kept) > 1),
            "siblings_under_it": np.log1p(totals(found, parents)),
            "share_of_siblings": totals(found, parents, weights),
            "siblings_further_parents": np.full(len(found), weights @ ~among(parents, kept)),
            "below_kept_parent": self.is_under(found, kept).any(axis=1),
            "beside_kept_parent": np.bincount(family, is_shared, len(found)) > 0,
        }

    def is_under(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Returns the part of `above` for some heads and sorted tails, however deep they lie."""
        ranks, further = self._forest.ranks, self._beyond_forest
        marks = np.logical_and(*(ranks[:, None, tails] <= ranks[:, heads, None]))
        rows = np.arange(len(heads)).repeat(further.indptr[heads + 1] - further.indptr[heads])
        ancestors = neighbours(further, heads)
        is_asked = among(ancestors, tails)
        marks[rows[is_asked], tails.searchsorted(ancestors[is_asked])] = True
        return marks


def row(matrix: sparse.csr_array, entity: int) -> np.ndarray:
    """Returns the columns that a row marks, sorted. A new term, numbered -1, has none."""
    return matrix.indices[matrix.indptr[max(entity, 0)] : matrix.indptr[entity + 1]]


def families(matrix: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the first few marks of each row: that row's place in `rows`, and the mark's own."""
    starts = matrix.indptr[rows]
    lengths = np.minimum(matrix.indptr[rows + 1] - starts, MOST_CHILDREN)
    return np.repeat(np.arange(len(rows)), lengths), spans(starts, lengths)


def among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Is `np.isin` for a sorted second array, at a cost that hardly depends on its length."""
    return ordered.searchsorted(values, "right") > ordered.searchsorted(values)


def totals(
    found: np.ndarray, entities: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Counts how often each of the sorted `found` is in `entities`, or sums the weights there."""
    hits = among(entities, found)
    places = found.searchsorted(entities[hits])
    return np.bincount(places, None if weights is None else weights[hits], len(found))
