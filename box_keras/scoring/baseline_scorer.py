"""Scores many pairs of a baseline's points. With no boxes to search by, it tries every pair."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from box_keras.graphs import joint
from box_keras.models import Anatomy
from box_keras.scoring.blocks import graph_of, grid_in_blocks, pairs_in_blocks
from box_keras.scoring.scorer import Scorer

_PAIRS_AT_ONCE = 2**22


class BaselineScorer(Scorer):
    """Scores points by the model's own `EnergyScore` layer.

    Attributes:
        points: The model's table, shape `(n_points, dim)`.
    """

    def __init__(self, anatomy: Anatomy) -> None:
        self.points, score = anatomy.table.numpy(), anatomy.score
        self._n_entities = anatomy.architecture.n_entities

        def pairs(head: tf.Tensor, tail: tf.Tensor, relation: tf.Tensor) -> tf.Tensor:
            return score.call([head, tail, relation])[:, 0]

        def row(head: tf.Tensor, tails: tf.Tensor, relation: tf.Tensor) -> tf.Tensor:
            return score.log_probability(score.energy(head, tails, relation, 0), relation)

        self._pairs = graph_of(pairs, reduce_retracing=True)
        self._block = graph_of(pairs, jit_compile=True)
        self._grid = grid_in_blocks(row)

    def log_probability(self, pairs: np.ndarray) -> np.ndarray:
        def inputs(some: np.ndarray) -> list[np.ndarray]:
            return [*self._of(some.T), joint.slot_of(some[:, 1], self._n_entities).astype(np.int32)]

        return pairs_in_blocks(pairs, inputs, self._pairs, self._block)

    def grid(self, heads: np.ndarray, tails: range) -> np.ndarray:
        relation = np.array([joint.slot_of(tails.start, self._n_entities)], np.int32)
        return self._grid(self._of(heads), self._of(np.arange(tails.start, tails.stop)), relation)

    def above(
        self, heads: np.ndarray, tails: range, least: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        size = max(_PAIRS_AT_ONCE // len(tails), 1)
        for some in np.split(heads, range(size, len(heads), size)):
            probability = np.exp(self.grid(some, tails))
            row, column = np.nonzero(probability >= least)
            yield np.stack([some[row], tails.start + column], axis=1), probability[row, column]

    def _of(self, nodes: np.ndarray) -> np.ndarray:
        """A model with a vector for each relation has one point for all nodes of an entity."""
        return self.points.take(nodes % len(self.points), axis=0)
