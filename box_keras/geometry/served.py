"""The score of `boxes`, rearranged for a served graph, in which every op is a pass over memory.

`boxes` spends most of its ops on finite gradients and on logarithms of tiny volumes. A server needs
neither. Gumbel boxes have no such form, and are served by the layers.
"""

import tensorflow as tf

from box_keras.geometry.boxes import SIDE_TEMPERATURE, Box, Weights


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
