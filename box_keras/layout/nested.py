"""The nested layout: boxes whose containment is the hierarchy, built rather than trained.

Trees need no search, so only the *core* is searched: the nodes with several parents, and their
ancestors. Axes are added until no false containment is left. If the dimensions run out far
too early, the least valuable second parents are given up, as far as that pays. Then each epoch
rebuilds every axis against the others, and keeps the change only if it is better.
"""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from box_keras.layout.attempt import Attempt
from box_keras.layout.order_graph import OrderGraph
from box_keras.layout.pruning import with_second_parents
from box_keras.storage import State

MIN_DIM, MAX_DIM = 8, 32
"""The range in which the dim is chosen when none is given."""

DEFAULT_EPOCHS = 4
_KEPT_SHARES = (1.0, 0.6, 0.25, 0.0)  # of the second parents, tried in turn
_GOOD_ENOUGH = 0.95  # from this F1 up, rebuilding axes gains more than giving up parents


@dataclasses.dataclass(frozen=True)
class Layout:
    """The minimum corners and the sides of all boxes, each `(n_nodes, dim)`."""

    lower: np.ndarray
    sides: np.ndarray


class Step(NamedTuple):
    """A stage's name, its steps done, its most steps, and the F1 that they give."""

    stage: str
    done: int
    most: int
    f1: float


class Nesting:
    """A layout in the making, which can be put aside after any of its steps.

    Args:
        edges: A containment graph, whose first `n_entities` nodes are the entities' own boxes.
        state: From `state`, of a `Nesting` with the same other arguments.
    """

    def __init__(
        self,
        edges: np.ndarray,
        n_nodes: int,
        n_entities: int,
        dim: int | None = None,
        epochs: int = DEFAULT_EPOCHS,
        seed: int = 0,
        state: State | None = None,
    ) -> None:
        self._whole, self._group = OrderGraph.of(edges, n_nodes, n_entities)
        self._dim, self._epochs, self._rng = dim, epochs, np.random.default_rng(seed)
        self._facts = self._whole.facts()
        self._attempts: dict[int, Attempt] = {}  # by share: the best finished one, and the next
        self._finished = self._rebuilt = 0  # shares, and groups of axes
        if state is not None:
            self._rng.bit_generator.state = state["rng"]
            self._finished, self._rebuilt = state["finished"], state["rebuilt"]
            self._attempts = {at: self._attempt(at, one) for at, one in state["attempts"]}

    def state(self) -> State:
        return {
            "rng": self._rng.bit_generator.state,
            "finished": self._finished,
            "rebuilt": self._rebuilt,
            "attempts": [[at, attempt.state()] for at, attempt in self._attempts.items()],
        }

    def steps(self) -> Iterator[Step]:
        """Does the work that is left."""
        while self._finished < len(_KEPT_SHARES):
            yield from self._add_axes(self._finished)
        (best,) = self._attempts.values()
        while self._rebuilt < self._epochs * (groups := best.groups):
            self._rebuilt += 1
            best.rebuild_group(is_last=self._rebuilt % groups == 0)
            yield Step("epochs", self._rebuilt // groups, self._epochs, best.f1)

    def layout(self) -> Layout:
        """Returns the boxes, after any steps that are left."""
        for _ in self.steps():
            pass
        (best,) = self._attempts.values()
        dim = self._dim or int(np.clip(len(best.axes) + 1, MIN_DIM, MAX_DIM))
        return Layout(*(some[self._group] for some in best.coordinates(dim)))

    def _add_axes(self, at: int) -> Iterator[Step]:
        if at not in self._attempts:
            self._attempts[at] = self._attempt(at)
        attempt, best = self._attempts[at], next(iter(self._attempts.values()))
        stage = f"{_KEPT_SHARES[at]:.0%} of second parents" if at else "dimensions"
        most, is_hopeless = self._dim or MAX_DIM, at > 0 and attempt.ceiling <= best.f1
        while len(attempt.axes) < most and not (attempt.is_settled or is_hopeless):
            attempt.add_axis()
            yield Step(stage, len(attempt.axes), most, attempt.f1)
        self._attempts = dict([max(self._attempts.items(), key=lambda item: item[1].f1)])
        is_last = is_hopeless or (at == 0 and attempt.f1 >= _GOOD_ENOUGH)
        self._finished = len(_KEPT_SHARES) if is_last else at + 1

    def _attempt(self, at: int, state: State | None = None) -> Attempt:
        graph = with_second_parents(self._whole, _KEPT_SHARES[at]) if at else self._whole
        return Attempt(graph, self._facts, self._rng, state)
