"""One dimension of the core's layout, in either of two forms. Every true fact holds on both.

A head stays inside a tail on an axis while both of the tail's `faces` are at most the head's
`limits`.
"""

import dataclasses

import numpy as np

from box_keras.layout.order_graph import OrderGraph


@dataclasses.dataclass(frozen=True)
class SpanAxis:
    """Each node is a point, and its interval spans its own point and its descendants'."""

    position: np.ndarray
    first: np.ndarray
    last: np.ndarray

    @classmethod
    def of(cls, core: OrderGraph, position: np.ndarray) -> "SpanAxis":
        position = position.astype(np.int32)
        return cls(position, core.folded(np.minimum, position), core.folded(np.maximum, position))

    def limits(self, nodes: np.ndarray) -> np.ndarray:
        return np.stack([self.position[nodes], -self.position[nodes]])

    def faces(self, nodes: np.ndarray | slice) -> np.ndarray:
        return np.stack([self.first[nodes], -self.last[nodes]])


@dataclasses.dataclass(frozen=True)
class RankAxis:
    """Each node reaches out from zero by its rank in two orders, in which children come first.

    The two ends are independent, so the axis expels about twice as much as a `SpanAxis` can
    without a search. But all its intervals overlap: an intruder leaves only in part.
    """

    ranks: np.ndarray

    def limits(self, nodes: np.ndarray | slice) -> np.ndarray:
        return -self.ranks[:, nodes]

    faces = limits


Axis = SpanAxis | RankAxis


def tree_axis(core: OrderGraph, rng: np.random.Generator) -> SpanAxis:
    """Returns a depth-first order of a random spanning tree, with siblings shuffled."""
    return SpanAxis.of(core, tree_order(core, rng))


def tree_order(core: OrderGraph, rng: np.random.Generator) -> np.ndarray:
    size, edges = core.size, rng.permutation(core.edges)
    parent = np.full(size, -1)
    parent[edges[:, 0]] = edges[:, 1]
    subtree = np.ones(size, dtype=int)
    for level in core.levels[:0:-1]:
        np.add.at(subtree, parent[level], subtree[level])
    order = np.lexsort((rng.random(size), parent))
    before = np.cumsum(subtree[order]) - subtree[order]
    position = np.empty(size, dtype=int)
    position[order] = before - before[np.searchsorted(parent[order], parent[order])]
    for level in core.levels[1:]:
        position[level] += position[parent[level]] + 1
    return position


def packed(axis: Axis) -> np.ndarray:
    """Returns the one row or the two from which `unpacked` makes the axis again."""
    return axis.position[None] if isinstance(axis, SpanAxis) else axis.ranks


def unpacked(core: OrderGraph, rows: np.ndarray) -> Axis:
    return SpanAxis.of(core, rows[0]) if len(rows) == 1 else RankAxis(rows)
