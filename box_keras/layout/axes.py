"""One dimension of the core's layout: an order of its nodes.

Each node is a point on the axis, and its interval is the span of its own point and its
descendants'. So every true fact holds on every axis. An *intruder* is a point inside a node's
interval on all the axes so far, though it is no descendant. Each new axis is built to expel them.
"""

import dataclasses

import numpy as np

from box_keras.graphs.closure import reachability
from box_keras.graphs.dominance import dominated
from box_keras.graphs.edges import PairSet, matrix_edges
from box_keras.graphs.order import levels
from box_keras.layout.order_graph import OrderGraph

_INTRUDER_BUDGET = 2_000_000  # pairs; past this, an axis is built from a sample of the points
_PILOT_POINTS = 128
_SIZE_PREFERENCES = (0.0, 0.5, 1.0)  # powers of a node's size that multiply its priority


@dataclasses.dataclass(frozen=True)
class Axis:
    """Each node's position, and the first and last position in its interval."""

    position: np.ndarray
    first: np.ndarray
    last: np.ndarray


@dataclasses.dataclass(frozen=True)
class Intruders:
    """(point, node) pairs sorted by node, the cost of each, and whether these are all of them."""

    point: np.ndarray
    node: np.ndarray
    cost: np.ndarray
    complete: bool

    @property
    def total(self) -> float:
        return float(self.cost.sum())

    def after(self, axis: Axis) -> "Intruders":
        """Returns those that `axis` does not expel."""
        at = axis.position[self.point]
        stay = (axis.first[self.node] <= at) & (at <= axis.last[self.node])
        return Intruders(self.point[stay], self.node[stay], self.cost[stay], self.complete)


class AxisBuilder:
    """Builds axes for the core of an `OrderGraph`."""

    def __init__(self, core: OrderGraph, rng: np.random.Generator) -> None:
        self._core, self._rng = core, rng
        above = reachability(core.edges, core.size)
        self._below = above.T.tocsr()
        self._true = PairSet(matrix_edges(above))
        self._levels = levels(core.edges, core.size)

    def tree_axis(self) -> Axis:
        """Returns a depth-first order of a random spanning tree, with siblings shuffled."""
        size, edges = self._core.size, self._rng.permutation(self._core.edges)
        parent = np.full(size, -1)
        parent[edges[:, 0]] = edges[:, 1]
        subtree = np.ones(size, dtype=int)
        for level in self._levels[:0:-1]:
            np.add.at(subtree, parent[level], subtree[level])
        order = np.lexsort((self._rng.random(size), parent))
        before = np.cumsum(subtree[order]) - subtree[order]
        position = np.empty(size, dtype=int)
        position[order] = before - before[np.searchsorted(parent[order], parent[order])]
        for level in self._levels[1:]:
            position[level] += position[parent[level]] + 1
        return self._axis(position)

    def expelling_axis(self, intruders: Intruders) -> Axis:
        """Returns the best of a few axes built against `intruders`."""
        cost = np.bincount(intruders.node, intruders.cost, self._core.size)
        sizes = np.diff(self._below.indptr)
        axes = [self._refined(intruders, cost * sizes**power) for power in _SIZE_PREFERENCES]
        return min(axes, key=lambda axis: intruders.after(axis).total)

    def intruders(self, axes: list[Axis]) -> Intruders:
        """Finds the intruders of at least one axis: all of them, or those of sampled points."""
        points = self._rng.permutation(np.flatnonzero(self._core.weight))
        rate = len(self._intruding(points[:_PILOT_POINTS], axes)) / _PILOT_POINTS
        sample = points[: max(_PILOT_POINTS, int(_INTRUDER_BUDGET / max(rate, 1e-9)))]
        pairs = self._intruding(sample, axes)
        point, node = pairs[np.argsort(pairs[:, 1], kind="stable")].T
        scale = max(len(points), 1) / max(len(sample), 1)
        cost = self._core.weight[point] * self._core.stake[node] * scale
        return Intruders(point, node, cost, complete=len(sample) == len(points))

    def _intruding(self, points: np.ndarray, axes: list[Axis]) -> np.ndarray:
        at = np.array([sign * axis.position[points] for axis in axes for sign in (1, -1)])
        faces = np.array([face for axis in axes for face in (axis.first, -axis.last)])
        found = [np.empty((0, 2), dtype=np.int32)]
        for pairs in dominated(at, faces):
            pairs[:, 0] = points[pairs[:, 0]]
            found.append(pairs[~self._true.contains(pairs)])
        return np.concatenate(found)

    def _refined(self, intruders: Intruders, priority: np.ndarray) -> Axis:
        """Partition refinement: the points start as one unordered run, and nodes split runs.

        In order of priority, each node draws its descendants inward in the first and the last run
        that hold any, if that leaves an intruder outside. No later split can undo the gain.
        """
        size, below = self._core.size, self._below
        order, run_of = np.arange(size), np.zeros(size, dtype=int)  # a run is named by its start
        run_end = np.full(size, size)
        inside = np.zeros(size, dtype=bool)
        bounds = np.searchsorted(intruders.node, np.arange(size + 1))
        for node in np.argsort(-priority, kind="stable")[: np.count_nonzero(priority)]:
            members = below.indices[below.indptr[node] : below.indptr[node + 1]]
            runs, intruded = (
                run_of[members],
                run_of[intruders.point[bounds[node] : bounds[node + 1]]],
            )
            first, last = runs.min(), runs.max()
            ends = (
                {first: self._rng.random() < 0.5} if first == last else {first: True, last: False}
            )
            for start, members_go_right in ends.items():
                if start in intruded:
                    run = order[start : run_end[start]]
                    inside[members] = True
                    goes_right = inside[run] == members_go_right
                    inside[members] = False
                    left, right = run[~goes_right], run[goes_right]
                    middle = start + len(left)
                    run[: len(left)], run[len(left) :] = left, right
                    run_of[right] = middle
                    run_end[middle], run_end[start] = run_end[start], middle
        # Within a run any order will do, so relatives stay near each other.
        return self._axis(np.argsort(np.lexsort((self.tree_axis().position, run_of))))

    def _axis(self, position: np.ndarray) -> Axis:
        position = position.astype(np.int32)
        held, starts = position[self._below.indices], self._below.indptr[:-1]
        return Axis(position, np.minimum.reduceat(held, starts), np.maximum.reduceat(held, starts))
