"""Cures a false fact by making the head stick out of the tail, on the face where that is cheapest.

The head's ancestors must stick out with it, and may thereby take in other heads. So the cost of a
face is the number of heads that only this face keeps out of them.
"""

import numpy as np

from box_keras.graphs.closure import closure
from box_keras.graphs.edges import adjacency, neighbours
from box_keras.layout.growth.change import Change
from box_keras.layout.hard_boxes import OUTWARD

LEAST_THRESHOLD = 0.9
"""Below this, a fact may hold although the head sticks far out."""

_CLEARANCE = 0.05  # of the head's side, beyond what the threshold asks
_PER_MOVE = 0.1  # the cost of moving a box, in false facts
_BUDGET = 5e10  # faces compared, in all: about half a minute


class Eviction:
    """Works on `faces`, `(n, 2 * dim)`: numbers that rise as a box's face moves outward.

    Args:
        thresholds: Of each relation, by number.
        leaf: The sides of a usual leaf.
    """

    def __init__(
        self, change: Change, thresholds: list[float], leaf: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._change, self._thresholds, self._rng = change, thresholds, rng
        self._leaf, self._spent = np.tile(leaf, 2), 0
        self._heads = np.flatnonzero(change.is_head)

    @property
    def is_spent(self) -> bool:
        return self._spent > _BUDGET

    def __call__(self, boxes: np.ndarray, wrong: np.ndarray) -> np.ndarray:
        """Returns the boxes with these (head, tail) pairs cured, as far as the budget goes."""
        change = self._change
        above = adjacency(closure(change.edges, change.size, np.unique(wrong[:, 0])), change.size)
        self._faces = (boxes * OUTWARD).reshape(len(boxes), -1)
        self._cores = self._core(self._heads).copy()
        self._misses: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for head, tail in wrong[np.argsort(change.depth[wrong[:, 0]], kind="stable")]:
            if self.is_spent:
                break
            line = np.append(neighbours(above, head[None]), head)
            self._evict(line, self._faces[tail], self._thresholds[change.slot[tail]])
        return self._faces.reshape(boxes.shape) * OUTWARD

    def _evict(self, line: np.ndarray, walls: np.ndarray, least: float) -> None:
        """`line` is the head's ancestors, and last the head."""
        faces = self._faces[line]
        inner = np.maximum(walls + _opposite(faces[-1]), self._leaf / 2)
        reach = walls + inner * (1 / least - 1 + _CLEARANCE)
        if (reach <= faces[-1]).any():  # an earlier eviction has seen to it
            return
        growth = np.maximum(reach - faces, 0) / (faces + _opposite(faces) + self._leaf)
        cost = _PER_MOVE * ((growth > 0) + np.log1p(growth)).sum(axis=0)
        for group in line:
            face, value = self._near_misses(group)
            cost += np.bincount(face[value <= reach[face]], minlength=len(cost))
        face = (cost * self._rng.uniform(1, 1.5, len(cost))).argmin()  # luck ends a tug of war
        moved = line[growth[:, face] > 0]
        self._faces[moved, face] = reach[face]
        for group in moved:
            del self._misses[group]
        moved = moved[self._change.is_head[moved]]
        self._cores[:, np.searchsorted(self._heads, moved)] = self._core(moved)

    def _near_misses(self, group: int) -> tuple[np.ndarray, np.ndarray]:
        """For each head that one face alone keeps out of a box: that face, and the head's own."""
        if group not in self._misses:
            self._spent += self._cores.size
            is_out = self._cores > self._faces[group, :, None]
            heads = np.flatnonzero(is_out.sum(axis=0, dtype=np.int16) == 1)
            face = is_out[:, heads].argmax(axis=0)
            self._misses[group] = face, self._cores[face, heads]
        return self._misses[group]

    def _core(self, heads: np.ndarray) -> np.ndarray:
        """Returns, transposed, how far a tail's faces must reach to accept these heads."""
        faces = self._faces[heads]
        return (faces - (1 - min(self._thresholds)) * (faces + _opposite(faces))).T


def _opposite(faces: np.ndarray) -> np.ndarray:
    return np.roll(faces, faces.shape[-1] // 2, axis=-1)
