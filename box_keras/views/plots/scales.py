"""Rescales the axes of `(m, 2, 2)` rectangles by the order of their edges.

The default recipe's boxes differ in size by orders of magnitude, and share edges. On a rank scale
each can be seen, and what is inside, what overlaps and what is apart stays so.
"""

import numpy as np

from box_keras.layout.hard_boxes import within

GAP = 7.0
"""The least distance between two edges, in points."""

_VISIBLE = 0.02  # of the view's width
_HARD = 30  # temperatures across the view; in a smaller view, distances decide the scores


def inside(corners: np.ndarray) -> np.ndarray:
    """Says at `[i, j, d]` whether box i lies within box j in dimension d."""
    return within(corners[:, None], corners)


def apart(corners: np.ndarray) -> np.ndarray:
    """Says at `[i, j, d]` whether two boxes do not overlap in dimension d. They may touch."""
    before = corners[:, None, 1] <= corners[:, 0]
    return before | before.transpose(1, 0, 2)


def needs_ranks(corners: np.ndarray, temperature: float) -> bool:
    """Says whether a linear scale would hide a box, or one box's edge under another's."""
    if len(corners) == 1:
        return False
    ordered = np.sort(corners, axis=0)
    span = np.ptp(corners, axis=(0, 1))
    tiny = (corners[:, 1] - corners[:, 0] < _VISIBLE * span) & (span > _HARD * temperature)
    return bool((ordered[1:] == ordered[:-1]).any() or tiny.any())


def ranked(corners: np.ndarray, widths: np.ndarray, height: float) -> np.ndarray:
    """Returns the rectangles with their edges in the same order, in points from 0.

    Args:
        corners: The rectangles, each after those that contain it.
        widths: The width of each one's label, for which it gets room.
        height: The height of a label. That much is kept clear under every top edge.
    """
    depth = _depths(corners)
    across = _ranked_axis(corners[..., 0], depth, widths + GAP, GAP)
    up = _ranked_axis(corners[..., 1], depth, np.zeros(len(corners)), height + GAP)
    return np.stack([across, up], axis=-1)


def _depths(corners: np.ndarray) -> np.ndarray:
    """Numbers the rectangles so that each is deeper than the earlier ones that it overlaps."""
    meets, depth = ~np.any(apart(corners), axis=-1), np.zeros(len(corners), dtype=int)
    for at in range(len(corners)):
        depth[at] = depth[:at][meets[at, :at]].max(initial=-1) + 1
    return depth


def _ranked_axis(
    intervals: np.ndarray, depth: np.ndarray, least_sides: np.ndarray, before_end: float
) -> np.ndarray:
    # At one coordinate, ends come before starts, and the deeper edge is further in.
    is_start = np.broadcast_to([1, 0], intervals.shape)
    keys = np.stack([intervals, is_start, depth[:, None] * [1, -1]], axis=-1).reshape(-1, 3)
    edges, rank = np.unique(keys, axis=0, return_inverse=True)
    rank = rank.reshape(-1, 2)
    place = np.zeros(len(edges))
    for at in range(1, len(edges)):
        ending = rank[:, 1] == at
        least = place[at - 1] + (before_end if ending.any() else GAP)
        place[at] = (place[rank[ending, 0]] + least_sides[ending]).max(initial=least)
    return place[rank]
