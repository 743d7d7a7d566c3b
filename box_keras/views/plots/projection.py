"""Chooses the two dimensions in which some boxes look most as they are.

A box inside another is so in every projection. What can mislead is the reverse: boxes that are
apart may seem to overlap, and a box that sticks out of another may seem to be inside it.
"""

import numpy as np

from box_keras.views.plots import scales

_NAMED_WEIGHT = 4.0
_MOST_RIVALS = 24
_MOST_DIMS = 256
_LABEL_SIZE = 90.0, 14.0
_PAGE_SIZE = 4.0, 3.0


def misleading(corners: np.ndarray, dims: tuple[int, ...]) -> np.ndarray:
    """Returns the `(k, 2)` pairs of boxes that these dimensions alone show wrongly."""
    apart, inside = scales.apart(corners), scales.inside(corners)
    wrong = apart.any(axis=-1) & ~apart[..., dims].any(axis=-1)
    nested = inside.all(axis=-1)
    wrong |= ~(nested | nested.T) & inside[..., dims].all(axis=-1)
    return np.argwhere(np.triu(wrong | wrong.T))


def best_dims(corners: np.ndarray, named: np.ndarray) -> tuple[int, ...]:
    """Returns the dimensions to draw across and up. Of equally true ones, the most compact.

    Args:
        corners: The boxes, `(m, 2, dim)`, each after those that contain it.
        named: Whether the user named each. A mistake about these counts more.
    """
    dim = corners.shape[2]
    if dim <= 2:
        return tuple(range(dim))
    each = np.where(named, _NAMED_WEIGHT, 1.0)
    weight = np.tile(np.outer(each, each).ravel(), 2)
    shows = np.concatenate([scales.apart(corners), ~scales.inside(corners)]).reshape(-1, dim)
    dims = np.argsort(-(weight @ shows), kind="stable")[:_MOST_DIMS]
    hides = ~shows[:, dims] * 1.0
    first, second = np.triu_indices(len(dims), 1)
    cost = ((hides.T * weight) @ hides)[first, second]  # what both of two dimensions hide
    best = np.flatnonzero(cost == cost.min())[:_MOST_RIVALS]
    rivals = [(int(dims[first[at]]), int(dims[second[at]])) for at in best]
    return min(rivals + [pair[::-1] for pair in rivals], key=lambda pair: _size(corners[..., pair]))


def _size(corners: np.ndarray) -> float:
    width, height = _LABEL_SIZE
    drawn = scales.ranked(corners, np.full(len(corners), width), height)
    return float((drawn.max(axis=(0, 1)) / _PAGE_SIZE).max())
