"""`BoxTensorBoard`."""

import os
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.core.storage import check_writable
from box_keras.geometry.tracing import require_tensorflow
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import IS_A, Hierarchy, check_hierarchy
from box_keras.layers.embedding import BoxEmbedding
from box_keras.models.probe import check_box_count
from box_keras.scoring.blocks import BLOCK
from box_keras.scoring.f1 import best_f1
from box_keras.views.plots.scene import checked_dims
from box_keras.views.tensorboard.board import Board, shown_layer


class BoxTensorBoard(keras.callbacks.Callback):
    """Shows in TensorBoard how any model with a `BoxEmbedding` trains under Keras's own `fit`.

    Each epoch it writes Keras's metrics, with the weights' regularisers taken out of `loss` and
    `val_loss` and shown as `penalty`, which is exact when all batches are of one size. Every
    `every` epochs it writes `dev_f1`, histograms of the volumes and sides, and a picture.
    At the end it writes the projector's points.

    >>> import tempfile
    >>> from pathlib import Path
    >>> from box_keras import BoxLoss, build_model_for, make_dataset
    >>> pets = Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")])
    >>> model = build_model_for(pets)
    >>> model.compile("adam", BoxLoss())
    >>> with tempfile.TemporaryDirectory() as logs:
    ...     _ = model.fit(make_dataset(pets), callbacks=[BoxTensorBoard(logs, pets)], verbose=0)
    ...     any(Path(logs).rglob("events.*"))
    True

    Args:
        log_dir: The folder that TensorBoard is to read.
        hierarchy: Names the boxes. Without it they are named `"0"`, `"1"` and so on.
        watch: Entities to draw, with their neighbours if they are one or two. Needs matplotlib.
        dev: Held-out `(inputs, labels)`, whose F1 at the best threshold is `dev_f1`.
        every: The number of epochs between two pictures.
        dims: The dimensions to draw. By default, those that suit the first picture.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str],
        hierarchy: Hierarchy | None = None,
        *,
        watch: str | Sequence[str] = (),
        dev: tuple[Any, Any] | None = None,
        every: int = 1,
        dims: Sequence[int] | None = None,
    ) -> None:
        super().__init__()
        require_tensorflow("BoxTensorBoard")
        check_writable(log_dir)
        if hierarchy is not None:
            check_hierarchy("BoxTensorBoard", hierarchy)
        if dev is not None and not (isinstance(dev, tuple | list) and len(dev) == 2):
            raise InputError(
                f"`dev` must be a pair of arrays, (inputs, labels). Received: {type(dev).__name__}"
            )
        self._log_dir, self._hierarchy, self._watch, self._dims = log_dir, hierarchy, watch, dims
        self._dev, self._every = dev, checks.whole("every", every)

    def on_train_begin(self, logs: Any = None) -> None:
        if not isinstance(embedding := shown_layer(self.model), BoxEmbedding):
            raise InputError(f"The model {self.model.name!r} has no BoxEmbedding to show.")
        n_boxes = embedding.n_nodes
        data = self._hierarchy or Hierarchy(list(map(str, range(n_boxes))), {IS_A: as_edges([])})
        check_box_count(n_boxes, data)
        dims = None if self._dims is None else checked_dims(self._dims, embedding.dim)
        self._board = Board(self._log_dir, data, self._watch, dims)
        self._writer = tf.summary.create_file_writer(os.fspath(self._log_dir))
        self._penalty = tf.function(self._regularisers, autograph=False)
        self._done = 0

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._penalties: list[tf.Tensor] = []

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self._penalties.append(self._penalty())

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._done = epoch + 1
        scalars = {name: float(value) for name, value in (logs or {}).items() if not np.ndim(value)}
        scalars["penalty"] = float(np.mean(self._penalties))
        for name, penalty in ("loss", scalars["penalty"]), ("val_loss", float(self._penalty())):
            if name in scalars:
                scalars[name] -= penalty
        is_due = self._done % self._every == 0
        if is_due and self._dev is not None:
            scores = np.ravel(self.model.predict(self._dev[0], BLOCK, verbose=0))
            is_true = np.ravel(self._dev[1]) > 0.5
            scalars["dev_f1"] = best_f1(scores[is_true], scores[~is_true])
        with self._writer.as_default():
            for name, value in scalars.items():
                tf.summary.scalar(name, value, self._done)
            if is_due:
                self._board.write(self.model, self._done, is_final=False)
        self._writer.flush()

    def on_train_end(self, logs: Any = None) -> None:
        with self._writer.as_default():
            self._board.write(self.model, self._done + 1, is_final=True)
        self._writer.close()

    def _regularisers(self) -> tf.Tensor:
        weights = [weight for weight in self.model.trainable_weights if weight.regularizer]
        return sum((weight.regularizer(weight) for weight in weights), tf.constant(0.0))
