"""Scores many pairs of a baseline's points. With no boxes to search by, it tries every pair."""

from collections.abc import Iterator

import keras
import numpy as np
import tensorflow as tf

from box_keras.errors import InputError
from box_keras.models import SCORE, baseline_name, table_layer
from box_keras.scoring.blocks import graph_of, grid_in_blocks, pairs_in_blocks, require_tensorflow

_PAIRS_AT_ONCE = 2**22


class BaselineScorer:
    """A snapshot of a baseline's points, scored by the model's own `EnergyScore` layer.

    Attributes:
        points: The model's table, shape `(n_points, dim)`.
    """

    def __init__(self, model: keras.Model) -> None:
        require_tensorflow()
        if not baseline_name(model):
            raise InputError(f"The model must come from build_baseline. Received: {model.name!r}")
        self.points, score = table_layer(model).table.numpy(), model.get_layer(SCORE)
        self.n_relations = score.n_relations
        self.n_entities = len(self.points) // (
            1 if score.has_relation_vectors else self.n_relations
        )

        def pairs(head: tf.Tensor, tail: tf.Tensor, relation: tf.Tensor) -> tf.Tensor:
            return score.call([head, tail, relation])[:, 0]

        def row(head: tf.Tensor, tails: tf.Tensor, relation: tf.Tensor) -> tf.Tensor:
            return score.log_probability(score.energy(head, tails, relation, 0), relation)

        self._pairs = graph_of(pairs, reduce_retracing=True)
        self._block = graph_of(pairs, jit_compile=True)
        self._grid = grid_in_blocks(row)

    def log_probability(self, pairs: np.ndarray) -> np.ndarray:
        """Returns log P for `(m, 2)` pairs of nodes."""

        def inputs(some: np.ndarray) -> list[np.ndarray]:
            return [*self._of(some.T), (some[:, 1] // self.n_entities).astype(np.int32)]

        return pairs_in_blocks(pairs, inputs, self._pairs, self._block)

    def probability(self, pairs: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probability(pairs))

    def grid(self, heads: np.ndarray, tails: range) -> np.ndarray:
        """Returns log P for each head against each tail."""
        relation = np.array([tails.start // self.n_entities], np.int32)
        return self._grid(self._of(heads), self._of(np.arange(tails.start, tails.stop)), relation)

    def above(
        self, heads: np.ndarray, tails: range, least: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields, in blocks, every pair of nodes whose probability is at least `least`, with it."""
        size = max(_PAIRS_AT_ONCE // len(tails), 1)
        for some in np.split(heads, range(size, len(heads), size)):
            probability = np.exp(self.grid(some, tails))
            row, column = np.nonzero(probability >= least)
            yield np.stack([some[row], tails.start + column], axis=1), probability[row, column]

    def _of(self, nodes: np.ndarray) -> np.ndarray:
        """A model with a vector for each relation has one point for all nodes of an entity."""
        return self.points.take(nodes % len(self.points), axis=0)
