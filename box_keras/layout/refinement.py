"""Axes built against a list of intruders. This can make a layout exact, but stores the core's
closure and visits its nodes one by one."""

import numpy as np

from box_keras.graphs.closure import reachability
from box_keras.layout.axes import Axis, SpanAxis, tree_order
from box_keras.layout.intruders import Intruders
from box_keras.layout.order_graph import OrderGraph

_SIZE_PREFERENCES = (0.0, 0.5, 1.0)  # powers of a node's size that multiply its priority


class Refiner:
    """Proposes axes for a small core."""

    def __init__(self, core: OrderGraph, rng: np.random.Generator) -> None:
        self._core, self._rng = core, rng
        self._below = reachability(core.edges, core.size).T.tocsr()

    def candidates(self, axes: list[Axis], intruders: Intruders) -> list[Axis]:
        """Returns a few axes, each of which expels some of the `intruders` that `axes` leave."""
        cost = np.bincount(intruders.node, intruders.cost, self._core.size)
        sizes = np.diff(self._below.indptr)
        return [self._refined(intruders, cost * sizes**power) for power in _SIZE_PREFERENCES]

    def _refined(self, intruders: Intruders, priority: np.ndarray) -> SpanAxis:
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
            runs = run_of[members]
            intruded = run_of[intruders.point[bounds[node] : bounds[node + 1]]]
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
        near = tree_order(self._core, self._rng)
        return SpanAxis.of(self._core, np.argsort(np.lexsort((near, run_of))))
