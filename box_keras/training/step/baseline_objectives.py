"""The losses of the baselines."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from box_keras.geometry import hyperbolic, vectors
from box_keras.geometry.numerics import softplus
from box_keras.scoring.calibration import logistic_fit
from box_keras.training.step.objectives import Batch, Columns, Objective, Scores


class EnergyObjective(Objective):
    """Trains a model whose score layer is an `EnergyScore`. Abstract."""

    def scores(self, head: Columns, tail: Columns, relation: tf.Tensor) -> list[tf.Tensor]:
        return [-energy for energy in self._score.candidates(head[0], tail[0], relation, 0)]

    def settle(self, choice: int, dev: Callable[[], dict[int, Scores]]) -> None:
        self._score.choose(choice)
        lines = {relation: logistic_fit(*scores) for relation, scores in dev().items()}
        # A relation too small to have dev pairs shares the backbone's line.
        every = [lines.get(relation, lines[0]) for relation in range(self._score.n_relations)]
        self._score.calibration.assign(np.transpose(every))

    def _energies(self, batch: Batch) -> list[tf.Tensor]:
        return _each_pair(batch, lambda a, b: self._score.energy(a, b, batch.relation, 0))


class HingeObjective(EnergyObjective):
    """The energy of a true pair, and how far that of a false pair is below the margin."""

    def loss(self, batch: Batch, progress: tf.Tensor) -> tf.Tensor:
        true, *false = self._energies(batch)
        return self._mean(true, [tf.nn.relu(self._use.margin - e) for e in false], progress)


class SoftmaxObjective(EnergyObjective):
    """Picks the true pair from among its false ones, by hyperbolic distance."""

    def loss(self, batch: Batch, progress: tf.Tensor) -> tf.Tensor:
        true, *false = _each_pair(batch, lambda a, b: hyperbolic.distance(a, b, axis=0))
        # No distance exceeds 25, so the exponentials cannot overflow.
        weighted = zip(self._false_weights(progress), false, strict=True)
        odds = sum(weight * tf.reduce_sum(tf.exp(true - far), axis=0) for weight, far in weighted)
        return tf.reduce_mean(tf.math.log1p(odds))


class LogisticObjective(EnergyObjective):
    """Cross-entropy on `margin - energy`, and a penalty on the lengths of a true edge's points."""

    def loss(self, batch: Batch, progress: tf.Tensor) -> tf.Tensor:
        true, *false = (energy - (self._use.margin or 0.0) for energy in self._energies(batch))
        lengths = sum(vectors.dot(end[0], end[0], 0)[0] for end in (batch.head, batch.tail))
        true = softplus(true, 1.0) + (self._use.regularization or 0.0) * lengths
        return self._mean(true, [softplus(-excess, 1.0) for excess in false], progress)


def _each_pair(batch: Batch, of: Callable[[tf.Tensor, tf.Tensor], tf.Tensor]) -> list[tf.Tensor]:
    """Measures the true pairs, those with new tails, and those with new heads."""
    (head,), (tail,), (new_tails,), (new_heads,) = batch[:4]
    return [of(head, tail), of(head, new_tails), of(new_heads, tail)]
