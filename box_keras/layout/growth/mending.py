"""Makes boxes agree with a changed graph, and moves as few of them as it can.

A box is *loose* if it is new, or lies where a changed fact put it. Loose boxes are placed within
their parents, and boxes that must now hold more are widened. If that makes false facts hold, loose
boxes are placed again a few times, and the facts that are left are cured by `Eviction`.
"""

import dataclasses
from typing import Protocol

import numpy as np

from box_keras.graphs.closure import closure
from box_keras.graphs.edges import PairSet, as_edges
from box_keras.layout.growth import cells
from box_keras.layout.growth.cells import EMPTY, OUTWARD
from box_keras.layout.growth.change import Change
from box_keras.layout.growth.eviction import LEAST_THRESHOLD, Eviction
from box_keras.layout.growth.insertion import Insertion

_TRIES = 4
_ROUNDS, _PATIENCE = 30, 6  # the most rounds of eviction, and the most without a gain
_SMALL_TREE = 100  # boxes


class Judge(Protocol):
    """A model's boxes, and the score by which a fact holds."""

    boxes: np.ndarray

    def of_boxes(self, head: np.ndarray, tail: np.ndarray) -> np.ndarray: ...

    def among(self, heads: np.ndarray, tails: np.ndarray, least: float) -> np.ndarray: ...


@dataclasses.dataclass(frozen=True)
class Mended:
    """Each group's box, and the false (head, tail) pairs that hold because of the change."""

    boxes: np.ndarray
    wrong: np.ndarray


class Mending:
    """One repair of a model's boxes.

    Args:
        scorer: Of the old model.
        thresholds: Of each relation, by number.
        margin: By how much a widened box clears what it holds.
    """

    def __init__(
        self, change: Change, scorer: Judge, thresholds: list[float], margin: float, seed: int
    ) -> None:
        self._change, self._scorer, self._thresholds = change, scorer, thresholds
        self._rng, group = np.random.default_rng(seed), change.group[change.old_nodes]
        self._old = np.broadcast_to(EMPTY, (change.size, *scorer.boxes.shape[1:])).copy()
        self._old[group] = scorer.boxes
        merged = np.zeros(change.size, dtype=bool)  # the members of a new cycle share their hull
        for at in np.flatnonzero(np.bincount(group)[group] > 1):
            merged[group[at]] |= (self._old[group[at]] != scorer.boxes[at]).any()
            self._old[group[at]] = cells.hull(self._old[group[at]], scorer.boxes[at])
        self._is_old, self._merged = ~cells.is_empty(self._old), merged
        self._insertion = Insertion(change, self._old, merged, margin, self._rng)

    def run(self) -> Mended:
        loose, now = self._loose_at_first(), Mended(self._old, as_edges([]))
        for _ in range(_TRIES):
            now = self._checked(self._insertion.place(loose, now.wrong), now, loose | self._merged)
            if not len(now.wrong) or not (loose := self._blamed(now.wrong)).any():
                break
        if len(now.wrong) and min(self._thresholds) >= LEAST_THRESHOLD:
            return self._evicted(now)
        return now

    def _loose_at_first(self) -> np.ndarray:
        change = self._change
        loose = ~self._is_old | (change.is_filled & ~change.was_filled)
        loose |= change.marks(np.where(change.is_head[change.lost[:, 1]], *change.lost.T))
        # A tree goes to its new parent if it is small or has no other. Else the parent comes to it.
        new, kept = change.edges[change.is_new_edge], change.edges[~change.is_new_edge]
        tops = np.flatnonzero(change.marks(new[:, 0]) & self._is_old & change.is_head)
        under = closure(change.edges[:, ::-1], change.size, tops)
        is_large = np.bincount(under[:, 0], minlength=change.size) > _SMALL_TREE
        pairs = closure(
            change.edges, change.size, tops[~(is_large & change.marks(kept[:, 0]))[tops]]
        )
        pairs = pairs[~loose[pairs[:, 1]] & (change.is_head[pairs[:, 1]] | ~is_large[pairs[:, 0]])]
        inner, outer = self._old[pairs.T] * OUTWARD
        return loose | change.below(change.marks(pairs[(inner > outer).any(axis=(1, 2)), 0]))

    def _blamed(self, wrong: np.ndarray) -> np.ndarray:
        """Returns the ends of false facts that cost nothing to place again, and their contents."""
        change, placed = self._change, self._insertion.placed
        is_free = placed & ~change.above(change.is_head & ~placed)
        is_free &= change.is_head | ~change.is_filled
        blamed = change.marks(np.where(is_free[wrong[:, 0]], *wrong.T)) & is_free
        return blamed | (change.below(blamed) & change.is_head)

    def _evicted(self, now: Mended) -> Mended:
        evict = Eviction(self._change, self._thresholds, self._insertion.leaf, self._rng)
        best, last_gain = now, 0
        for number in range(_ROUNDS):
            now = self._checked(evict(now.boxes, now.wrong), now, self._merged)
            if len(now.wrong) < len(best.wrong):
                best, last_gain = now, number
            if not len(now.wrong) or evict.is_spent or number - last_gain >= _PATIENCE:
                break
        return best

    def _checked(self, boxes: np.ndarray, before: Mended, doubtful: np.ndarray) -> Mended:
        """Finds the false facts that hold now, less those that the old model had as well."""
        change, heads = self._change, np.flatnonzero(self._change.is_head)
        moved = doubtful | (boxes != before.boxes).any(axis=(1, 2))
        found = [before.wrong[~moved[before.wrong].any(axis=1)]]
        for slot, least in enumerate(self._thresholds):
            tails = np.flatnonzero(change.slot == slot)
            searches = (heads[moved[heads]], tails[~moved[tails]]), (heads, tails[moved[tails]])
            for inner, outer in searches:
                if len(inner) and len(outer):
                    at = self._scorer.among(boxes[inner], boxes[outer], least)
                    pairs = np.stack([inner[at[:, 0]], outer[at[:, 1]]], axis=1)
                    pairs = pairs[~change.is_true(pairs)]
                    found.append(pairs[~self._was_wrong(pairs, least)])
        return Mended(boxes, np.concatenate(found))

    def _was_wrong(self, pairs: np.ndarray, least: float) -> np.ndarray:
        was = self._is_old[pairs].all(axis=1) & ~PairSet(self._change.lost).contains(pairs)
        was[was] = np.exp(self._scorer.of_boxes(*self._old[pairs[was].T])) >= least
        return was
