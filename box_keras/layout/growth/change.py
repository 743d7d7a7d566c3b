"""What a newer hierarchy changes in the containment graph."""

import itertools

import numpy as np

from box_keras.graphs import joint
from box_keras.graphs.closure import closure
from box_keras.graphs.edges import PairSet, as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.order import condense, depths, reached


class Change:
    """The newer containment graph, in which each cycle is one *group*, and how it differs.

    Args:
        old: The model's hierarchy.
        new: From `revised` or `with_additions`.

    Attributes:
        old_nodes: The number that each old node has now.
        group: Each node's group. Everything below is numbered by group.
        slot: Each group's relation.
        is_head: Whether that is the first, which makes the box an entity's own.
        edges: The (inner, outer) pairs, by the depth of the outer end.
        steps: Their parts, one for each such depth, the deepest first.
        is_new_edge: Whether the old graph lacks an edge.
        lost: The (head, tail) pairs that were implied, and are no longer.
        is_filled: Whether some head belongs in a group's box. `was_filled` likewise.
    """

    def __init__(self, old: Hierarchy, new: Hierarchy) -> None:
        slots, entities = joint.split(np.arange(old.n_nodes), old.n_entities)
        self.old_nodes = joint.node(slots, entities, new.n_entities)
        before, after = as_edges(self.old_nodes[old.containment_graph()]), new.containment_graph()
        self.group, edges = condense(after, new.n_nodes)
        self.size = int(self.group.max()) + 1
        self.slot = np.zeros(self.size, np.int32)
        self.slot[self.group] = joint.slot_of(np.arange(new.n_nodes), new.n_entities)
        self.is_head = self.slot == 0
        self.depth = depths(edges, self.size)
        self.edges = edges[np.argsort(-self.depth[edges[:, 1]], kind="stable")]
        ends = np.flatnonzero(np.diff(self.depth[self.edges[:, 1]], prepend=-1, append=-1))
        self.steps = [slice(*span) for span in itertools.pairwise(ends)]
        self.is_new_edge = ~PairSet(self.group[before]).contains(self.edges)
        self.is_filled = self.above(self.is_head)
        self.was_filled = self.marks(
            self.group[reached(before, new.n_nodes, np.arange(old.n_entities))]
        )
        removed = before[~PairSet(after).contains(before)]
        heads = np.flatnonzero(reached(before[:, ::-1], new.n_nodes, removed[:, 0]))
        was_true = self.group[closure(before, new.n_nodes, heads[heads < new.n_entities])]
        self.lost = was_true[~self.is_true(was_true)]

    def marks(self, groups: np.ndarray) -> np.ndarray:
        return np.bincount(groups, minlength=self.size) > 0

    def above(self, marked: np.ndarray) -> np.ndarray:
        """Marks the marked groups and their ancestors."""
        return reached(self.edges, self.size, np.flatnonzero(marked))

    def below(self, marked: np.ndarray) -> np.ndarray:
        return reached(self.edges[:, ::-1], self.size, np.flatnonzero(marked))

    def is_true(self, pairs: np.ndarray) -> np.ndarray:
        truth = PairSet(closure(self.edges, self.size, np.unique(pairs[:, 0])))
        return truth.contains(pairs) | (pairs[:, 0] == pairs[:, 1])
