"""The nested layout: boxes whose containment is the hierarchy, built rather than trained.

Trees need no search, so only the *core* is searched: the nodes with several parents, and their
ancestors. Axes are added until no false containment is left. If the dimensions run out far
too early, the least valuable second parents are given up, as far as that pays. Then each epoch
rebuilds every axis against the others, and keeps the change only if it is better.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator

import numpy as np

from box_keras.layout.axes import AxisBuilder, Intruders
from box_keras.layout.order_graph import OrderGraph
from box_keras.layout.placement import height_interval, place

MIN_DIM, MAX_DIM = 8, 32
"""The range in which the dim is chosen when none is given."""

DEFAULT_EPOCHS = 4
_KEPT_SHARES = (0.6, 0.25, 0.0)  # of the second parents, tried in turn
_GOOD_ENOUGH = 0.95  # from this F1 up, rebuilding axes gains more than giving up parents
_GROUPS = 8  # an epoch rebuilds the axes in this many groups

Report = Callable[[str, int, int, float], None]
"""Called with a stage's name, its steps done, its most steps, and the F1 that they give."""


@dataclasses.dataclass(frozen=True)
class Layout:
    """The minimum corners and the sides of all boxes, each `(n_nodes, dim)`."""

    lower: np.ndarray
    sides: np.ndarray


def nested_layout(
    edges: np.ndarray,
    n_nodes: int,
    n_entities: int,
    dim: int | None = None,
    epochs: int = DEFAULT_EPOCHS,
    seed: int = 0,
    report: Report = lambda *_: None,
) -> Layout:
    """Lays out a containment graph whose first `n_entities` nodes are the entities' own boxes."""
    whole, group = OrderGraph.of(edges, n_nodes, n_entities)
    rng, facts, most_axes = np.random.default_rng(seed), whole.facts(), dim or MAX_DIM
    best = _Attempt(whole, facts, rng)
    best.add_axes(most_axes, functools.partial(report, "dimensions"))
    for share, graph in _with_fewer_parents(whole) if best.f1 < _GOOD_ENOUGH else ():
        attempt = _Attempt(graph, facts, rng)
        if attempt.ceiling <= best.f1:
            break
        attempt.add_axes(most_axes, functools.partial(report, f"{share:.0%} of second parents"))
        best = max(best, attempt, key=lambda attempt: attempt.f1)
    for epoch in range(epochs):
        if best.is_settled or most_axes == 1:
            break
        best.rebuild_axes()
        report("epochs", epoch + 1, epochs, best.f1)
    lower, sides = best.coordinates(dim or int(np.clip(len(best.axes) + 1, MIN_DIM, MAX_DIM)))
    return Layout(lower[group].astype(np.float32), sides[group].astype(np.float32))


class _Attempt:
    """The axes found so far for a graph that holds some or all of the `facts`."""

    def __init__(self, graph: OrderGraph, facts: float, rng: np.random.Generator) -> None:
        self._graph, self._facts, self._held = graph, facts, graph.facts()
        self._builder = AxisBuilder(graph.core(), rng)
        self.axes = [self._builder.tree_axis()]
        self._intruders = self._builder.intruders(self.axes)

    @property
    def is_settled(self) -> bool:
        return self._intruders.complete and not self._intruders.total

    @property
    def f1(self) -> float:
        """A cautious estimate: it counts an entity as inside a box wherever its point is."""
        return self._f1(self._intruders.total)

    @property
    def ceiling(self) -> float:
        return self._f1(0.0)

    def _f1(self, false: float) -> float:
        return 2 * self._held / (self._held + self._facts + false) if self._facts else 1.0

    def add_axes(self, most: int, report: Callable[[int, int, float], None]) -> None:
        while len(self.axes) < most and not self.is_settled:
            self.axes.append(self._builder.expelling_axis(self._intruders))
            self._update(self._intruders.after(self.axes[-1]))
            report(len(self.axes), most, self.f1)

    def rebuild_axes(self) -> None:
        """Rebuilds each group of axes against the others, and keeps the better version."""
        count = math.ceil(len(self.axes) / _GROUPS)
        for _ in range(math.ceil(len(self.axes) / count)):
            old, others, new = self.axes[:count], self.axes[count:], []
            before = after = self._builder.intruders(others)
            for axis in old:
                new.append(self._builder.expelling_axis(after))
                before, after = before.after(axis), after.after(new[-1])
            kept, left = (new, after) if after.total < before.total else (old, before)
            self.axes = others + kept
            if left.complete and not left.total:
                break
        self._update(left)

    def _update(self, left: Intruders) -> None:
        self._intruders = left if left.complete else self._builder.intruders(self.axes)

    def coordinates(self, dim: int) -> tuple[np.ndarray, np.ndarray]:
        """Spends spare dimensions on the height interval, and on room for the trees."""
        with_height = dim > max(len(self.axes), 3)
        spare = [self._builder.tree_axis() for _ in range(dim - with_height - len(self.axes))]
        lower, sides = place(self._graph, self.axes + spare)
        if not with_height:
            return lower, sides
        start, length = height_interval(self._graph)
        return np.hstack([lower, start]), np.hstack([sides, length])


def _with_fewer_parents(whole: OrderGraph) -> Iterator[tuple[float, OrderGraph]]:
    values = whole.second_parent_values()
    by_value, optional = np.argsort(values, kind="stable"), np.count_nonzero(np.isfinite(values))
    for share in _KEPT_SHARES:
        kept = np.sort(by_value[round(optional * (1 - share)) :])
        yield share, dataclasses.replace(whole, edges=whole.edges[kept])
