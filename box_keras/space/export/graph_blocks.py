"""Splits a long batch inside a served graph, where no compiler fuses the steps of a formula."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

_NUMBERS = 2**16  # in each of a block's intermediate results, so that they stay in a CPU's cache
_AT_ONCE = 8


def in_blocks(function: Callable[..., tf.Tensor], dim: int, *columns: tf.Tensor) -> tf.Tensor:
    """Returns `function(*columns)`, one float32 a row, for rows that stand for `dim` numbers."""
    size = max(_NUMBERS // dim // 16, 1) * 16
    count = tf.maximum((tf.size(columns[0]) + size - 1) // size, 1)

    def step(at: tf.Tensor, done: tf.TensorArray) -> Any:
        block = function(*(column[at * size : (at + 1) * size] for column in columns))
        return at + 1, done.write(at, tf.cast(block, tf.float32))

    start = 0, tf.TensorArray(tf.float32, count, element_shape=[None], infer_shape=False)
    _, done = tf.while_loop(lambda at, _: at < count, step, start, parallel_iterations=_AT_ONCE)
    return done.concat()
