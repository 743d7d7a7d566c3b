"""Runs a score over many pairs in blocks of one shape, so that XLA compiles it once."""

import functools
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from box_keras.errors import InputError

BLOCK = 8192
"""Pairs scored at once. Their columns fit in a CPU's cache."""


def require_tensorflow() -> None:
    if keras.backend.backend() != "tensorflow":
        raise InputError(
            f"fit, load and BoxSpace do not run on Keras's {keras.backend.backend()} backend. "
            "Set KERAS_BACKEND=tensorflow. A .keras file moves a model between backends."
        )


def graph_of(function: Callable[..., Any], *signature: tf.TensorSpec, **options: bool) -> Any:
    """Returns a `tf.function` that belongs to one model.

    TensorFlow counts traces by a function's code, and would warn of needless retracing when several
    models have one each. A `partial` has no code.
    """
    return tf.function(functools.partial(function), signature or None, autograph=False, **options)


def pairs_in_blocks(
    pairs: np.ndarray, inputs: Callable[[np.ndarray], Any], plain: Any, compiled: Any
) -> np.ndarray:
    """Scores `inputs(pairs)`: a few by the function `plain`, and many by its twin `compiled`."""
    if len(pairs) <= BLOCK:
        return plain(*inputs(pairs)).numpy()
    scores = [compiled(*inputs(block)).numpy() for block in even_blocks(pairs)]
    return np.concatenate(scores)[: len(pairs)]


def even_blocks(pairs: np.ndarray) -> np.ndarray:
    """Cuts `(m, 2)` pairs into `(k, size, 2)`, and fills the last block up with node 0."""
    size = min(BLOCK, len(pairs))
    return np.pad(pairs, ((0, -len(pairs) % size), (0, 0))).reshape(-1, size, 2)


def grid_in_blocks(row: Callable[..., tf.Tensor]) -> Callable[..., np.ndarray]:
    """Returns a function of heads and tails, given as rows, that scores each against each.

    Args:
        row: Scores one head `(..., 1)` against all tails `(..., n)`, given any further arguments.
    """

    def rows(heads: tf.Tensor, tails: tf.Tensor, *more: tf.Tensor) -> tf.Tensor:
        return tf.map_fn(lambda head: row(head[..., None], tails, *more), heads)

    compiled = graph_of(rows, jit_compile=True)

    def grid(heads: np.ndarray, tails: np.ndarray, *more: np.ndarray) -> np.ndarray:
        columns = tf.constant(np.ascontiguousarray(np.moveaxis(tails, 0, -1)))
        size = int(np.clip(2**21 // len(tails), 1, 256))
        scores = np.empty((len(heads), len(tails)), heads.dtype)
        for at in range(0, len(heads), size):
            block = heads.take(np.arange(at, at + size), axis=0, mode="clip")
            scores[at : at + size] = compiled(block, columns, *more).numpy()[: len(heads) - at]
        return scores

    return grid
