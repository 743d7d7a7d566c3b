"""A table of rows as columns. With the batch on the last axis, a CPU vectorises far better.

Both directions go through one flat index: XLA lays a gather along a later axis out row by row
again, and the gradient that it derives for one is slower than a flat scatter.
"""

import tensorflow as tf

from box_keras.training.objectives import Columns


def to_columns(table: tf.Tensor) -> Columns:
    """Turns `(n, dim)` points or `(n, 2, dim)` boxes into one or two `(dim, n)` tensors."""
    parts = tf.reshape(table, (table.shape[0], -1, table.shape[-1]))
    return tf.unstack(tf.transpose(parts, (1, 2, 0)))


def to_rows(columns: Columns, shape: tuple[int, ...]) -> tf.Tensor:
    return tf.reshape(tf.transpose(tf.stack(columns), (2, 0, 1)), shape)


def take(table: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
    """Returns the columns `ids`, with shape `(dim, *ids.shape)`."""
    found = tf.gather(tf.reshape(table, [-1]), _places(table, ids))
    return tf.reshape(found, (table.shape[0], *ids.shape))


def add(table: tf.Tensor, ids: tf.Tensor, columns: tf.Tensor) -> tf.Tensor:
    """Adds what `take` would return to the table. Repeated ids are summed."""
    summed = tf.tensor_scatter_nd_add(
        tf.reshape(table, [-1]), _places(table, ids)[:, None], tf.reshape(columns, [-1])
    )
    return tf.reshape(summed, table.shape)


def _places(table: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
    dim, width = table.shape
    kind = tf.int32 if dim * width < 2**31 else tf.int64
    starts = width * tf.range(dim, dtype=kind)
    return tf.reshape(starts[:, None] + tf.cast(tf.reshape(ids, [-1]), kind), [-1])
