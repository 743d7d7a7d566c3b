"""Categories as regions around their children, in NumPy. `faces.summed_upwards` is the Keras form.

An example is a point. Each category has a cell of its own, with soft walls: the share of the point
that falls in it is a softmax of linear scores. One further cell, with the score 0, is "none of
them". A category's region is its own cell and those of all its descendants, so its P is the sum of
their shares. A descendant counts once, however many paths lead to it.
"""

import numpy as np
import scipy

SHARPNESS = 18.0
"""Turns a cosine into a score, where there are no examples to measure that by."""

_NEAR = 0.1  # the cosine which all leaves together must beat, for a point to belong anywhere
_TOO_BROAD = 3.5  # what a category above all leaves loses from its own score


def offsets(is_leaf: np.ndarray, above: "scipy.sparse.csr_array", sharpness: float) -> np.ndarray:
    """Returns the part of each category's score that is the same for every point.

    An inner category's own cell is for what fits none of its children. The more of the leaves it
    holds, the smaller that cell is, or a root would catch all that belongs nowhere.

    Args:
        above: Its row for a category marks that category and its ancestors.
    """
    breadth = np.where(is_leaf, 0, (is_leaf / is_leaf.sum()) @ above)
    outside = np.log(is_leaf.sum()) + sharpness * _NEAR
    return (-_TOO_BROAD * breadth - outside).astype(np.float32)


def shares(scores: np.ndarray) -> np.ndarray:
    """Returns each cell's share of each point. Both are `(points, categories)`."""
    top = np.maximum(scores.max(axis=1, keepdims=True), 0)
    weights = np.exp(scores - top)
    return weights / (weights.sum(axis=1, keepdims=True) + np.exp(-top))


def probabilities(scores: np.ndarray, below: "scipy.sparse.csr_array") -> np.ndarray:
    """Returns P for each row of `below`, which marks a category's descendants and itself.

    Each sum runs in one order, so that rounding cannot lift a child above its parent.
    """
    return np.minimum(below.sorted_indices().astype(scores.dtype) @ shares(scores).T, 1).T
