"""Precision, recall and F1 over labels and their ancestors (Kiritchenko et al. 2005)."""

from typing import Any, Self

import keras
import numpy as np
from keras import ops

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.geometry.numerics import Tensor
from box_keras.graphs.closure import reachability
from box_keras.graphs.edges import matrix_edges
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.layers.label_layer import MAX_PAIRS, hierarchy_config
from box_keras.layers.labels import weighted_rows
from box_keras.layers.probability import checked_output


class HierarchicalMetric(keras.metrics.Metric):
    """Compares each example's true and predicted labels, both with all their ancestors. Abstract.

    `HierarchicalF1` explains the arguments.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        confidence: float = 0.5,
        *,
        output: str | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        check_hierarchy(type(self).__name__, hierarchy)
        super().__init__(name=name or self._NAME, dtype=dtype)
        self.confidence = checks.positive("confidence", confidence, most=1)
        self.output = checked_output(output)
        self._hierarchy, n = hierarchy, hierarchy.n_entities
        pairs = matrix_edges(reachability(hierarchy.edges(), n, MAX_PAIRS))
        self._pairs = pairs[np.bincount(pairs[:, 1])[pairs[:, 1]] < n]
        self._direction = "up"  # for EarlyStopping
        self.shared, self.predicted, self.true = (
            self.add_variable((), "zeros", name=name) for name in ("shared", "predicted", "true")
        )

    def update_state(self, y_true: Tensor, y_pred: Tensor, sample_weight: Tensor = None) -> None:
        label, score, weight = weighted_rows(self, y_true, y_pred, sample_weight, self.output)
        if score.shape[-1] != self._hierarchy.n_entities:
            raise InputError(
                f"{type(self).__name__} has {self._hierarchy.n_entities:,} labels, and received "
                f"{score.shape[-1]} outputs. Give it the hierarchy that the head was given."
            )
        least = ops.log(ops.convert_to_tensor(self.confidence, self.dtype))  # rounded as P's is
        true, predicted = (
            self._with_ancestors(label >= 0.5),
            self._with_ancestors(score >= least),
        )
        weight = ops.where(ops.isnan(score), score, weight)
        self.shared.assign_add(ops.sum(weight * true * predicted))
        self.predicted.assign_add(ops.sum(weight * predicted))
        self.true.assign_add(ops.sum(weight * true))

    def get_config(self) -> dict[str, Any]:
        own = {"confidence": self.confidence, "output": self.output}
        return {**super().get_config(), **own, "hierarchy": hierarchy_config(self._hierarchy)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return super().from_config({**config, "hierarchy": Hierarchy(**config["hierarchy"])})

    def _with_ancestors(self, marks: Tensor) -> Tensor:
        label, above = self._pairs.T
        rows = ops.take(ops.transpose(ops.cast(marks, self.dtype)), label, axis=0)
        return ops.transpose(ops.sign(ops.segment_sum(rows, above, self._hierarchy.n_entities)))


@keras.saving.register_keras_serializable("box_keras")
class HierarchicalPrecision(HierarchicalMetric):
    """The share of the predicted labels and their ancestors that are true. See `HierarchicalF1`.

    >>> pets = Hierarchy.from_edges([("poodle", "dog"), ("dog", "pet"), ("cat", "pet")])
    >>> a_poodle, some_dog = [[1, 0, 0, 0]], [[0.3, 0.9, 1.0, 0.1]]
    >>> float(HierarchicalPrecision(pets)(a_poodle, some_dog))
    1.0
    """

    _NAME = "hierarchical_precision"

    def result(self) -> Tensor:
        return ops.divide_no_nan(self.shared, self.predicted)


@keras.saving.register_keras_serializable("box_keras")
class HierarchicalRecall(HierarchicalMetric):
    """The share of the true labels and their ancestors that are predicted. See `HierarchicalF1`.

    >>> pets = Hierarchy.from_edges([("poodle", "dog"), ("dog", "pet"), ("cat", "pet")])
    >>> a_poodle, some_dog = [[1, 0, 0, 0]], [[0.3, 0.9, 1.0, 0.1]]
    >>> float(HierarchicalRecall(pets)(a_poodle, some_dog))
    0.5
    """

    _NAME = "hierarchical_recall"

    def result(self) -> Tensor:
        return ops.divide_no_nan(self.shared, self.true)


@keras.saving.register_keras_serializable("box_keras")
class HierarchicalF1(HierarchicalMetric):
    """F1 of each example's predicted labels against its true ones, both with their ancestors.

    So taking a poodle for a beagle still earns "dog". A root that lies above every label earns
    nothing, and nor does a label that is NaN. The counts are summed over all examples.

    >>> pets = Hierarchy.from_edges([("poodle", "dog"), ("beagle", "dog"), ("dog", "pet")])
    >>> float(HierarchicalF1(pets)([[1, 0, 0, 0]], [[0, 0, 0.9, 0]]))
    0.5

    Args:
        hierarchy: The one that the head was given.
        confidence: The least probability at which a label counts as predicted.
        output: See `BestF1`.
    """

    _NAME = "hierarchical_f1"

    def result(self) -> Tensor:
        return ops.divide_no_nan(2 * self.shared, self.predicted + self.true)
