"""`BaselineSpace`: a trained baseline that answers by name."""

import numpy as np

from box_keras.core.errors import InputError
from box_keras.models.blueprint import Snapshot
from box_keras.scoring.baseline_scorer import BaselineScorer
from box_keras.space.base import Space, current


class BaselineSpace(Space[BaselineScorer]):
    """A baseline's points, which score facts by name. `fit` and `load` return one for a baseline.

    `BaselineSpace(model, hierarchy)` wraps a model from `build_baseline`. It takes the arguments of
    `BoxSpace`, and has those of its methods that need no boxes, such as `probability`, `holds`,
    `evaluate` and `export`.

    >>> from box_keras import Hierarchy, build_baseline
    >>> pets = Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")])
    >>> space = BaselineSpace(build_baseline("order", pets.n_entities, dim=4), pets)
    >>> space.points.shape, space.probability(["dog", "cat"], "pet").shape
    ((3, 4), (2,))
    """

    @property
    @current
    def points(self) -> np.ndarray:
        """Every entity's own point, shape `(n_entities, dim)`."""
        return self._scorer.points[: len(self.names)]

    def _new_scorer(self, snapshot: Snapshot) -> BaselineScorer:
        if snapshot.architecture.has_boxes:
            raise InputError("The model must come from build_baseline. For boxes, use BoxSpace.")
        scorer = BaselineScorer(snapshot)
        weights = snapshot.table, *snapshot.small_weights.values()
        if not all(np.isfinite(weight).all() for weight in weights):
            raise InputError("The model has weights that are not finite. Train at a lower rate.")
        scorer.points.flags.writeable = False
        return scorer
