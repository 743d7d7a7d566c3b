"""Boxes with sharp faces, as NumPy arrays `(..., 2, dim)`, which broadcast."""

import numpy as np

OUTWARD = np.array([[-1], [1]], np.float32)
"""The way in which each corner moves when a box grows."""

EMPTY = -np.inf * OUTWARD
"""The box that adds nothing to a hull."""


def sides(some: np.ndarray) -> np.ndarray:
    return some[..., 1, :] - some[..., 0, :]


def is_empty(some: np.ndarray) -> np.ndarray:
    return np.isinf(some[..., 0, 0])


def hull(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.maximum(a * OUTWARD, b * OUTWARD) * OUTWARD


def overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.minimum(a * OUTWARD, b * OUTWARD) * OUTWARD


def within(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """Says for each dimension whether one box lies within another."""
    return (inner * OUTWARD <= outer * OUTWARD).all(axis=-2)
