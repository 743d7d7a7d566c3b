"""The nested layout: boxes whose containment is the hierarchy, built rather than trained.

Trees need no search, so only the *core* is searched: the nodes with several parents, and their
ancestors. Axes are added until no false containment is left. If the dimensions run out far
too early, the least valuable second parents are given up, as far as that pays. Then each epoch
rebuilds every axis against the others, and keeps the change only if it is better.

Where no dim is given, a layout that `USUAL_DIM` does not hold gets further axes instead, which
cost less time than either. Epochs come first only if they might finish it.
"""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from box_keras.core.storage import State
from box_keras.graphs.closure import reachability
from box_keras.layout.attempt import Attempt
from box_keras.layout.hard_boxes import OUTWARD
from box_keras.layout.order_graph import USUAL_EFFORT, Effort, OrderGraph

MIN_DIM, USUAL_DIM, MAX_DIM = 8, 32, 256
"""When no dim is given: the least, what is enough for most hierarchies, and the most."""

DEFAULT_EPOCHS = 4
_KEPT_SHARES = (1.0, 0.6, 0.25, 0.0)  # of the second parents, tried in turn
_GOOD_ENOUGH = 0.95  # from this F1 up, rebuilding axes gains more than giving up parents
_FEW_INTRUDERS = 1000  # epochs may expel this many
_GOOD_LARGE_CORE = 0.99  # the F1 at which a core that cannot be made exact gets no further axes
_LEAST_OUTSIDE = 0.0005  # of a side; ten times what the highest threshold forgives
_MOST_SIDES = 80_000_000  # boxes times dimensions, for further axes: 640 MB of weights


def most_dim(n_nodes: int, usual_dim: int) -> int:
    """Returns the largest dim that is chosen for so many boxes."""
    affordable = min(_MOST_SIDES // n_nodes, MAX_DIM)
    return affordable if affordable >= 2 * usual_dim else usual_dim


@dataclasses.dataclass(frozen=True)
class Layout:
    """The minimum corners and the sides of all boxes, each `(n_nodes, dim)`."""

    lower: np.ndarray
    sides: np.ndarray

    def with_gaps(self, pairs: np.ndarray) -> "Layout":
        """Makes each (head, tail) pair's head stick out of its tail by a share that shows in P.

        A head 30,000 units wide that sticks out by one has a P too near 1 for any threshold. So
        space is stretched just outside the tail's face. All faces keep their order, and so every
        box stays inside the same boxes as before.
        """
        corners = np.stack([self.lower, self.lower + self.sides], axis=1)
        for head, tail in pairs.tolist():
            outside = (corners[head] - corners[tail]) * OUTWARD
            side = corners[head, 1] - corners[head, 0]
            end, axis = np.unravel_index(np.argmax(outside / side), outside.shape)
            if (gap := np.ceil(_LEAST_OUTSIDE * side[axis]) - outside[end, axis]) > 0:
                faces, way = corners[..., axis], OUTWARD[end, 0]
                faces += way * gap * (way * faces > way * corners[tail, end, axis])
        return Layout(corners[:, 0], corners[:, 1] - corners[:, 0])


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
        usual_dim: The axes that are tried before any further ones, if no `dim` is given.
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
        *,
        usual_dim: int = USUAL_DIM,
        effort: Effort = USUAL_EFFORT,
    ) -> None:
        self._whole, self._group = OrderGraph.of(edges, n_nodes, n_entities, effort)
        self._dim, self._epochs, self._rng = dim, epochs, np.random.default_rng(seed)
        self._facts = self._whole.facts()
        self._attempts: dict[int, Attempt] = {}  # by share: the best finished one, and the next
        self._finished = self._rebuilt = 0  # shares, and groups of axes
        self._usual, self._most = usual_dim, dim or most_dim(n_nodes, usual_dim)
        if state is not None:
            self._most = state.get("most", dim or usual_dim)  # release 0.1.0 adds no further axes
            self._rng.bit_generator.state = state["rng"]
            self._finished, self._rebuilt = state["finished"], state["rebuilt"]
            self._attempts = {at: self._attempt(at, one) for at, one in state["attempts"]}

    def state(self) -> State:
        return {
            "rng": self._rng.bit_generator.state,
            "most": self._most,
            "finished": self._finished,
            "rebuilt": self._rebuilt,
            "attempts": [[at, attempt.state()] for at, attempt in self._attempts.items()],
        }

    def steps(self) -> Iterator[Step]:
        """Does the work that is left."""
        while self._finished < len(_KEPT_SHARES):
            yield from self._add_axes(self._finished)
        (best,) = self._attempts.values()
        while self._rebuilt < self._epochs * (groups := best.groups) and not self._is_far(best):
            self._rebuilt += 1
            best.rebuild_group(is_last=self._rebuilt % groups == 0)
            yield Step("epochs", self._rebuilt // groups, self._epochs, best.f1)
        while self._may_widen(best) and len(best.axes) < self._most and not best.is_settled:
            best.add_axis()
            yield Step("further dimensions", len(best.axes), self._most, best.f1)

    @property
    def is_exact(self) -> bool:
        """Whether containment is known to be exactly the hierarchy, once no step is left."""
        at, best = next(iter(self._attempts.items()))
        return at == 0 and best.is_settled and not self._whole.core.is_large

    def layout(self) -> Layout:
        """Returns the boxes, after any steps that are left."""
        for _ in self.steps():
            pass
        (best,) = self._attempts.values()
        most = self._most if len(best.axes) > self._usual else self._usual
        dim = self._dim or int(np.clip(len(best.axes) + 1, MIN_DIM, most))
        return Layout(*(some[self._group] for some in best.coordinates(dim)))

    def _add_axes(self, at: int) -> Iterator[Step]:
        if at not in self._attempts:
            self._attempts[at] = self._attempt(at)
        attempt, best = self._attempts[at], next(iter(self._attempts.values()))
        stage = f"{_KEPT_SHARES[at]:.0%} of second parents" if at else "dimensions"
        most, is_hopeless = self._dim or self._usual, at > 0 and attempt.ceiling <= best.f1
        while len(attempt.axes) < most and not (self._is_done(attempt) or is_hopeless):
            attempt.add_axis()
            yield Step(stage, len(attempt.axes), most, attempt.f1)
        self._attempts = dict([max(self._attempts.items(), key=lambda item: item[1].f1)])
        is_last = (
            is_hopeless or (at == 0 and attempt.f1 >= _GOOD_ENOUGH) or self._may_widen(attempt)
        )
        self._finished = len(_KEPT_SHARES) if is_last else at + 1

    def _is_done(self, attempt: Attempt) -> bool:
        """A large core has intruders outside its sample, so it uses all but one of a given dim."""
        has_spare = len(attempt.axes) + 1 < (self._dim or 0)
        return attempt.is_settled and not (has_spare and self._whole.core.is_large)

    def _may_widen(self, attempt: Attempt) -> bool:
        is_good = self._whole.core.is_large and attempt.f1 >= _GOOD_LARGE_CORE
        return not self._dim and self._most > self._usual and not is_good

    def _is_far(self, attempt: Attempt) -> bool:
        """Says whether further axes take the place of the epochs."""
        is_near = len(attempt.axes) <= self._usual and attempt.n_intruders <= _FEW_INTRUDERS
        return self._may_widen(attempt) and not is_near

    def _attempt(self, at: int, state: State | None = None) -> Attempt:
        graph = with_second_parents(self._whole, _KEPT_SHARES[at]) if at else self._whole
        return Attempt(graph, self._facts, self._rng, state)


def with_second_parents(graph: OrderGraph, share: float) -> OrderGraph:
    """Keeps each node's best edge, and the most valuable share of the other edges."""
    values = np.full(len(graph.edges), np.inf)
    values[graph.is_core[graph.edges[:, 0]]] = _edge_values(graph.core)
    optional = np.count_nonzero(np.isfinite(values))
    kept = np.argsort(values, kind="stable")[round(optional * (1 - share)) :]
    return dataclasses.replace(graph, edges=graph.edges[np.sort(kept)])


def _edge_values(core: OrderGraph) -> np.ndarray:
    """Estimates the stake that is lost without each edge; infinite for a node's best edge."""
    child, parent = core.edges.T
    if core.is_large:  # as if no two paths met
        worth = dataclasses.replace(core, edges=core.edges[:, ::-1]).folded(np.add, core.stake)
        best, extra = _best_parents(core, worth), worth[parent]
        below = core.folded(np.add, core.weight)
    else:
        above = reachability(core.edges, core.size)
        best, below = _best_parents(core, above @ core.stake), core.weight @ above
        extra = (above[parent] > above[best[child]]) @ core.stake
    lost = np.nan_to_num(extra * below[child])  # paths can be too many to count
    return np.where(parent == best[child], np.inf, lost)


def _best_parents(core: OrderGraph, worth: np.ndarray) -> np.ndarray:
    child, parent = core.edges[np.argsort(worth[core.edges[:, 1]], kind="stable")].T
    best = np.zeros(core.size, dtype=int)
    best[child] = parent
    return best
