"""The compiled training step: an epoch of forward passes and updates as one XLA program."""

import keras
import tensorflow as tf

from box_keras.training import columns
from box_keras.training.objectives import Batch, Columns, Objective


class CompiledStep:
    """Makes the updates that stock `fit` would make to a model, several times as fast.

    It trains a transposed copy of the table, and `sync` writes that copy back. Losses are summed on
    the device, so only the end of `run` waits for it. The same code runs on a CPU and on a GPU. It
    does not check ids: a `Hierarchy` has done that.

    Args:
        objective: Holds the model.
        optimizer: A Keras optimizer that has not been used.
        n_entities: How many nodes there are of each kind.
    """

    def __init__(
        self, objective: Objective, optimizer: keras.optimizers.Optimizer, n_entities: int
    ) -> None:
        self._objective, self._optimizer, self._n_entities = objective, optimizer, n_entities
        self._table = [keras.Variable(part) for part in columns.to_columns(objective.table.value)]
        for part in self._table:
            part.constraint = objective.constraint()
        self.weights = [*self._table, *objective.weights]
        optimizer.build(self.weights)
        self._compiled = tf.function(self._loop, jit_compile=True, autograph=False)

    def run(self, batches: tf.Tensor, progress: float, rate: float) -> tuple[float, float]:
        """Makes one update for each batch. Returns the mean loss and the mean penalty.

        Args:
            batches: From `EdgeSampler.even_batches`.
            progress: How far the objective's schedules have gone, from 0 to 1.
            rate: The learning rate.
        """
        loss, penalty = self._compiled(batches, tf.constant([progress, rate], tf.float32)).numpy()
        return float(loss), float(penalty)

    def rows(self, nodes: tf.Tensor) -> Columns:
        """Returns the nodes' weights as trained so far."""
        return [columns.take(part.value, self._row(nodes)) for part in self._table]

    def sync(self) -> None:
        """Gives the model the table as trained so far."""
        table = self._objective.table
        table.assign(columns.to_rows([part.value for part in self._table], table.shape))

    def _row(self, nodes: tf.Tensor) -> tf.Tensor:
        """A model with a vector for each relation has one row for all the nodes of an entity."""
        return nodes % self._n_entities if self._objective.weights else nodes

    def _loop(self, batches: tf.Tensor, schedule: tf.Tensor) -> tf.Tensor:
        self._optimizer.learning_rate.assign(schedule[1])
        steps = batches.shape[0]
        _, total = tf.while_loop(
            lambda at, _: at < steps,
            lambda at, total: (at + 1, total + self._step(batches[at], schedule[0])),
            (0, tf.zeros(2)),
        )
        return total / steps

    def _step(self, nodes: tf.Tensor, progress: tf.Tensor) -> tf.Tensor:
        groups = nodes[:1], nodes[1:2], nodes[2::2], nodes[3::2]
        relation = groups[1] // self._n_entities - groups[0] // self._n_entities
        table = [tf.convert_to_tensor(part) for part in self._table]
        rows, others = [self.rows(group) for group in groups], self._objective.weights
        with tf.GradientTape() as tape:
            tape.watch([table, rows])
            loss = self._objective.loss(Batch._make([*rows, relation]), progress)
            penalty = self._objective.penalty(table)
            total = loss + penalty
        by_table, by_rows, by_others = tape.gradient(
            total, [table, rows, [weight.value for weight in others]], unconnected_gradients="zero"
        )
        for group, by_row in zip(groups, by_rows, strict=True):
            parts = zip(by_table, by_row, strict=True)
            by_table = [columns.add(part, self._row(group), more) for part, more in parts]
        self._optimizer.apply([*by_table, *by_others], self.weights)
        return tf.stack([loss, penalty])


def device_name() -> str:
    """Names the device on which TensorFlow runs the step."""
    gpus = tf.config.get_visible_devices("GPU")
    if not gpus:
        return "CPU"
    return (
        f"GPU ({tf.config.experimental.get_device_details(gpus[0]).get('device_name', 'unnamed')})"
    )
