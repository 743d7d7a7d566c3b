"""What every recipe returns."""

import dataclasses
from typing import Any

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.models import Anatomy
from box_keras.settings import Settings


@dataclasses.dataclass(frozen=True)
class Trained:
    """A model and what belongs with it.

    Attributes:
        hierarchy: The entities in the model's order, and the facts that it is measured against.
        thresholds: For each relation, the least probability at which a fact holds.
        settings: As the recipe completed them.
        metrics: What the recipe measured, as plain JSON values.
    """

    anatomy: Anatomy
    hierarchy: Hierarchy
    thresholds: dict[str, float]
    settings: Settings
    metrics: dict[str, Any]
