"""The compiled training step: forward pass, gradients and update as one XLA program."""

from collections.abc import Iterator

import keras
import tensorflow as tf

from box_keras.geometry import boxes
from box_keras.layers.losses import BoxLoss
from box_keras.models import EMBEDDING, SCORE
from box_keras.training.dataset import Batch


class CompiledStep:
    """Makes the update that stock `fit` would make to a box model, several times as fast.

    It trains a transposed copy of the table, with the batch on the last axis, and `sync` writes
    that copy back. Losses are summed on the device, so only the end of `run` waits for it. The
    same code runs on a CPU and on a GPU. It does not check ids: a `Hierarchy` has done that.

    Args:
        model: From `build_model` or `build_joint_model`, with a `VolumeRegularizer` or none.
        optimizer: A Keras optimizer that has not been used.
    """

    def __init__(self, model: keras.Model, optimizer: keras.optimizers.Optimizer) -> None:
        self._embedding, self._score = model.get_layer(EMBEDDING), model.get_layer(SCORE)
        halves = boxes.unstack(tf.convert_to_tensor(self._embedding.table))
        self._weights = [keras.Variable(tf.transpose(half)) for half in halves]
        self._loss, self._optimizer = BoxLoss(), optimizer
        optimizer.build(self._weights)
        self._compiled_step = tf.function(self._step, jit_compile=True)
        self._compiled_loop = tf.function(self._loop)

    def run(self, batches: Iterator[Batch], steps: int) -> tuple[float, float]:
        """Trains on the next `steps` batches. Returns the mean loss and the mean penalty."""
        loss, penalty = self._compiled_loop(batches, tf.constant(steps)).numpy() / steps
        return float(loss), float(penalty)

    def sync(self) -> None:
        """Gives the model the boxes as trained so far."""
        lower, raw_sides = map(tf.transpose, self._weights)
        self._embedding.table.assign(boxes.stack((lower, raw_sides)))

    def _loop(self, batches: Iterator[Batch], steps: tf.Tensor) -> tf.Tensor:
        total = tf.zeros(2)
        for _ in tf.range(steps):
            total += self._compiled_step(*next(batches))
        return total

    def _step(self, pairs: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        regularizer, score = self._embedding.regularizer, self._score
        tables = [tf.convert_to_tensor(weight) for weight in self._weights]
        ends = tf.cast(tf.transpose(pairs), tf.int32)
        rows = [[tf.gather(table, ids, axis=1) for ids in (ends[0], ends[1])] for table in tables]
        with tf.GradientTape() as tape:
            tape.watch([tables, rows])
            head, tail = map(boxes.from_weights, zip(*rows, strict=True))
            log_p = boxes.log_conditional(head, tail, score.temperature, score.beta, axis=0)
            loss = self._loss(labels, log_p)
            penalty = regularizer.penalty(tables[1], axis=0) if regularizer else tf.zeros(())
            total = loss + penalty
        by_table, by_row = tape.gradient(total, [tables, rows], unconnected_gradients="zero")
        gradients = [
            _add_columns(dense, tf.reshape(ends, [-1]), tf.concat(sparse, axis=1))
            for dense, sparse in zip(by_table, by_row, strict=True)
        ]
        self._optimizer.apply(gradients, self._weights)
        return tf.stack([loss, penalty])


def _add_columns(table: tf.Tensor, ids: tf.Tensor, columns: tf.Tensor) -> tf.Tensor:
    """Sums repeated ids too. One flat scatter beats the gradient that `tf.gather` would give."""
    dim, width = table.shape
    kind = tf.int32 if dim * width < 2**31 else tf.int64
    places = tf.cast(ids, kind) + width * tf.range(dim, dtype=kind)[:, None]
    summed = tf.tensor_scatter_nd_add(
        tf.reshape(table, [-1]), tf.reshape(places, [-1, 1]), tf.reshape(columns, [-1])
    )
    return tf.reshape(summed, table.shape)


def device_name() -> str:
    """Names the device on which TensorFlow runs the step."""
    gpus = tf.config.get_visible_devices("GPU")
    if not gpus:
        return "CPU"
    return (
        f"GPU ({tf.config.experimental.get_device_details(gpus[0]).get('device_name', 'unnamed')})"
    )
