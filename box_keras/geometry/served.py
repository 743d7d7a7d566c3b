"""The score of `boxes`, rearranged for a served graph, in which every op is a pass over memory.

`boxes` spends most of its ops on finite gradients and on logarithms of tiny volumes. A server needs
neither. Gumbel boxes have no such form, and are served by the layers.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from box_keras.geometry.boxes import SIDE_TEMPERATURE, Box, Weights

_NUMBERS = 2**16  # in each of a block's intermediate results, so that they stay in a CPU's cache
_AT_ONCE = 8


def in_blocks(function: Callable[..., tf.Tensor], dim: int, *columns: tf.Tensor) -> tf.Tensor:
    """Returns `function(*columns)`, one float32 a row, for rows that stand for `dim` numbers.

    No compiler fuses the steps of a served formula, so a long batch is split.
    """
    size = max(_NUMBERS // dim // 16, 1) * 16
    count = tf.maximum((tf.size(columns[0]) + size - 1) // size, 1)

    def step(at: tf.Tensor, done: tf.TensorArray) -> Any:
        block = function(*(column[at * size : (at + 1) * size] for column in columns))
        return at + 1, done.write(at, tf.cast(block, tf.float32))

    start = 0, tf.TensorArray(tf.float32, count, element_shape=[None], infer_shape=False)
    _, done = tf.while_loop(lambda at, _: at < count, step, start, parallel_iterations=_AT_ONCE)
    return done.concat()


def rows(table: tf.Tensor, nodes: tf.Tensor, dimension: tf.Tensor | None = None) -> Weights:
    """Gathers the weights of `(m,)` valid nodes: each `(m, dim)`, or `(m,)` in one dimension."""
    dim, first = table.shape[-1], 2 * tf.cast(nodes, tf.int64)
    if dimension is None:
        flat, step = tf.reshape(table, [-1, dim]), 1
    else:
        flat, step, first = tf.reshape(table, [-1]), dim, first * dim + tf.cast(dimension, tf.int64)
    return tf.gather(flat, first), tf.gather(flat, first + step)


def from_weights(weights: Weights) -> Box:
    """Returns `lower, lower + softplus(raw)`. A large raw side stays exactly as it is."""
    lower, raw = weights
    excess = tf.math.softplus(tf.abs(raw) * (-1 / SIDE_TEMPERATURE))
    return lower, lower + (tf.nn.relu(raw) + SIDE_TEMPERATURE * excess)


def conditional(head: Box, tail: Box, temperature: float) -> tf.Tensor:
    """Returns `Π softplus(overlap) / softplus(side)`, which is P(tail | head)."""
    overlap = tf.minimum(head[1], tail[1]) - tf.maximum(head[0], tail[0])
    part, whole = (tf.math.softplus(x * (1 / temperature)) for x in (overlap, head[1] - head[0]))
    return tf.minimum(tf.reduce_prod(part / whole, axis=-1), 1.0)
