"""Draws a place for a box within a region. Boxes are NumPy arrays `(m, 2, dim)`."""

import numpy as np

from box_keras.layout.hard_boxes import OUTWARD, hull, is_empty, overlap, sides

_MOST_DOUBLINGS = 10
_THINNEST_SLAB = 0.01  # of a leaf's side


def wanted_sides(leaf: np.ndarray, height: np.ndarray) -> np.ndarray:
    """Returns sides with room for `height` levels of boxes below, given those of a usual leaf."""
    return leaf * 2.0 ** np.minimum(height, _MOST_DOUBLINGS)[:, None]


def inside(
    region: np.ndarray, leaf: np.ndarray, height: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Returns a box anywhere in each region."""
    room = sides(region)
    share = 1 - 1 / (height[:, None] + 2.5)  # a chain shrinks by equal steps
    size = np.minimum(wanted_sides(leaf, height), share * room)
    lower = region[:, 0] + rng.random(room.shape) * (room - size)
    return overlap(np.stack([lower, lower + size], axis=1).astype(np.float32), region)


def beside(region: np.ndarray, other: np.ndarray, leaf: np.ndarray) -> np.ndarray:
    """Returns the thickest slab of a region that lies outside another box, if there is one."""
    thickness = (region - other) * OUTWARD / leaf
    corner, dim = np.unravel_index(thickness.argmax(), thickness.shape)
    slab = region.copy()
    if (
        thickness[corner, dim] > _THINNEST_SLAB
        and (np.diff(overlap(region, other), axis=0) > 0).all()
    ):
        slab[1 - corner, dim] = other[corner, dim]
    return slab


def toward(region: np.ndarray, other: np.ndarray, leaf: np.ndarray) -> np.ndarray:
    """Returns what two boxes share, or in a dimension where that is too thin the nearest slice."""
    width = np.minimum(region[1] - region[0], leaf) / 2
    lower = np.clip(other[0], region[0], region[1] - width)
    return overlap(np.stack([lower, np.maximum(other[1], lower + width)]), region)


def around(held: np.ndarray, region: np.ndarray, leaf: np.ndarray) -> np.ndarray:
    """Pads boxes, as far as their regions allow, by too little to take in a neighbour."""
    padded = held + OUTWARD * leaf / 3
    return hull(held, np.where(is_empty(region)[:, None, None], padded, overlap(padded, region)))
