"""The box formulas, rearranged for a served graph, in which every op is a pass over memory.

Those of `geometry` spend most of their ops on finite gradients and on logarithms of tiny volumes.
A server needs neither. A test holds the two forms together.
"""

import tensorflow as tf

from box_keras.geometry.boxes import SIDE_TEMPERATURE, Box, gumbel_shrink


def corners(table: tf.Tensor, nodes: tf.Tensor, dimension: tf.Tensor | None = None) -> Box:
    """Returns the boxes of `(m,)` valid nodes: `(m, dim)` corners, or `(m,)` in one dimension."""
    dim, first = table.shape[-1], 2 * tf.cast(nodes, tf.int64)
    if dimension is None:
        rows, places = tf.reshape(table, [-1, dim]), (first, first + 1)
    else:
        at = first * dim + tf.cast(dimension, tf.int64)
        rows, places = tf.reshape(table, [-1]), (at, at + dim)
    lower, raw = (tf.gather(rows, place) for place in places)
    excess = tf.math.softplus(tf.abs(raw) * (-1 / SIDE_TEMPERATURE))
    return lower, lower + (tf.nn.relu(raw) + SIDE_TEMPERATURE * excess)


def factors(head: Box, tail: Box, temperature: float, beta: float = 0.0) -> tf.Tensor:
    """Returns each dimension's factor of P(tail | head). With `beta`, an upper bound or NaN."""
    shared = tf.minimum(head[1], tail[1]) - tf.maximum(head[0], tail[0])
    part, whole = (
        tf.math.softplus((sides - gumbel_shrink(beta) if beta else sides) * (1 / temperature))
        for sides in (shared, head[1] - head[0])
    )
    return part / whole
