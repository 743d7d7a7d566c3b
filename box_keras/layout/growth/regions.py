"""Finds the region in which a box satisfies all its parents, or nearly."""

import functools

import numpy as np

from box_keras.graphs.closure import closure
from box_keras.graphs.edges import adjacency, as_edges, distinct, neighbours
from box_keras.layout import hard_boxes
from box_keras.layout.growth import cells
from box_keras.layout.growth.change import Change
from box_keras.layout.growth.meeting import meeting_place
from box_keras.layout.hard_boxes import EMPTY, OUTWARD


class Regions:
    """Reads `boxes` as they are placed, and widens in them the parents that have to meet."""

    def __init__(
        self, change: Change, boxes: np.ndarray, leaf: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._change, self._boxes, self._leaf, self._rng = change, boxes, leaf, rng
        self._parents = adjacency(change.edges, change.size)

    def of(self, some: np.ndarray) -> np.ndarray:
        """Returns the region of each of some sorted groups. A root's is `EMPTY`."""
        change, boxes, upward = self._change, self._boxes, self._upward(some)
        is_first = np.diff(upward[:, 0], prepend=-1) != 0
        regions = np.broadcast_to(EMPTY, (len(some), *boxes.shape[1:])).copy()
        regions[np.searchsorted(some, upward[is_first, 0])] = boxes[upward[is_first, 1]]
        forks = np.unique(upward[~is_first, 0])
        forks = forks[change.is_head[forks] & hard_boxes.is_empty(boxes[forks])]
        if len(forks):
            parents = adjacency(upward, change.size)
            reach = closure(change.edges, change.size, np.unique(neighbours(parents, forks)))
            above = adjacency(reach, change.size)
        for fork in forks:
            own = neighbours(parents, fork[None])
            lines = [np.append(neighbours(above, one[None]), one) for one in own]
            regions[np.searchsorted(some, fork)] = self._shared(lines)
        return regions

    def _upward(self, some: np.ndarray) -> np.ndarray:
        """Returns the sorted edges to each group's nearest ancestors that have a box."""
        found, pairs = [as_edges([])], np.stack([some, some], axis=1)
        while len(pairs):
            counts = np.diff(self._parents.indptr)[pairs[:, 1]]
            ends = np.repeat(pairs[:, 0], counts), neighbours(self._parents, pairs[:, 1])
            pairs = distinct(np.stack(ends, axis=1))
            is_empty = hard_boxes.is_empty(self._boxes[pairs[:, 1]])
            found.append(pairs[~is_empty])
            pairs = pairs[is_empty]
        return distinct(np.concatenate(found))

    def _shared(self, lines: list[np.ndarray]) -> np.ndarray:
        """Each line is a parent's ancestors, and last that parent."""
        boxes = self._boxes
        lines = sorted(lines, key=len, reverse=True)  # so that no parent comes before its child
        region, met = boxes[lines[0][-1]], lines[0]
        for line in lines[1:]:
            parent, met = boxes[line[-1]], np.union1d(met, line)
            first = cells.toward(region, parent, self._leaf)
            if (hard_boxes.overlap(first, parent) == first).all():
                region = first
                continue
            second, met = (
                cells.toward(parent, region, self._leaf),
                met[~hard_boxes.is_empty(boxes[met])],
            )
            region = meeting_place(first, second, boxes[met], self._heads, self._rng)
            boxes[met] = hard_boxes.hull(boxes[met], region)
        return region

    @functools.cached_property
    def _heads(self) -> np.ndarray:
        heads = self._boxes[self._change.is_head & ~hard_boxes.is_empty(self._boxes)]
        return np.ascontiguousarray((heads * OUTWARD).transpose(1, 2, 0))
