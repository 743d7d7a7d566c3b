"""Gradient descent on a hierarchy's stated edges. Nothing here can see a dev or a test pair."""

from collections.abc import Iterator

import keras
import tensorflow as tf

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.models import SCORE, table_layer
from box_keras.settings import Settings
from box_keras.training.dataset import EdgeSampler
from box_keras.training.defaults import Use, completed
from box_keras.training.methods import METHODS
from box_keras.training.step import CompiledStep


class Descent:
    """A model at its random start, and the epochs that train it.

    Args:
        train: The edges that the model may see.
        settings: Complete ones.

    Attributes:
        n_entities: The hierarchy's, and then the decoys.
    """

    def __init__(self, train: Hierarchy, settings: Settings) -> None:
        self._train, self._use, self._method = train, settings.given(), METHODS[settings.model]
        self.n_entities = train.n_entities + self._use["decoys"]
        self._model = self._method.build(self.n_entities, len(train.relations), self._use)
        if self._method.start_from and self._use["pretrain_epochs"]:
            self._pretrain(*self._method.start_from)
        self.objective = self._method.objective(self._model, self._use)
        self.step = CompiledStep(self.objective, self._method.optimizer(self._use), self.n_entities)

    def epochs(self) -> Iterator[tuple[float, float]]:
        """Trains for one epoch at a time, and yields its mean loss and mean penalty."""
        use, last = self._use, self._use["epochs"]
        edges = self._train.containment_graph()
        if self.objective.weights:  # relation vectors take the place of second nodes
            edges = edges[edges[:, 0] < self._train.n_entities]
        edges = edges + edges // self._train.n_entities * use["decoys"]
        sizes = self.n_entities, use["batch_size"], use["negatives"]
        sampler = EdgeSampler(edges, *sizes, power=use.get("negative_power", 0.0))
        seeds = tf.data.Dataset.range(last).map(lambda epoch: tf.stack([use["seed"], epoch]))
        for done, batches in enumerate(sampler.even_batches(seeds)):
            left = (last - done) / max(use["decay"] * last, 1)
            yield self.step.run(
                batches, done / max(last - 1, 1), use["learning_rate"] * min(left, 1)
            )

    def model(self) -> keras.Model:
        """Returns the model as trained so far, without the decoys."""
        self.step.sync()
        if not self._use["decoys"]:
            return self._model
        n, table = self._train.n_entities, self.objective.table.numpy()
        model = self._method.build(n, len(self._train.relations), self._use)
        kept = table.reshape(-1, self.n_entities, *table.shape[1:])[:, :n]
        table_layer(model).table.assign(kept.reshape(-1, *table.shape[1:]))
        model.get_layer(SCORE).set_weights(self._model.get_layer(SCORE).get_weights())
        return model

    def _pretrain(self, own: Use, factor: float) -> None:
        same = ("dim", "seed", "decoys", "closure_percent")
        shared = {setting: self._use[setting] for setting in same}
        settings = Settings(epochs=self._use["pretrain_epochs"], **own, **shared)
        first = Descent(self._train, completed(self._train, settings))
        for _ in first.epochs():
            pass
        first.step.sync()
        table = table_layer(self._model).table
        table.assign(table.constraint(factor * first.objective.table.value))
