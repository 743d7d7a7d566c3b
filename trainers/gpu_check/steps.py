"""The compiled step's losses and updates."""

from typing import Any

import numpy as np
import tensorflow as tf

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.settings import ANNEALED, PAPER, POINCARE, TOUCHED, Settings
from box_keras.training.descent import Descent
from box_keras.training.recipes.defaults import completed
from trainers.gpu_check.comparison import Outcome

STEPS: dict[str, dict[str, Any]] = {
    "the paper's step": {"recipe": PAPER},
    "touched rows": {"recipe": PAPER, "update": TOUCHED, "negatives": 16, "negative_group": 32},
    "the annealed step": {"recipe": ANNEALED},
    "the Poincaré step": {"model": POINCARE},
}

# Adam would otherwise turn the rounding of a gradient near zero into a whole step.
_GENTLE: dict[str, Any] = {"damping": 1.0, "spread": 0.2, "learning_rate": 0.003}


def step_work(hierarchy: Hierarchy, settings: dict[str, Any]) -> Outcome:
    """Trains for one epoch, from weights and batches that were made on the CPU."""
    descent = Descent(hierarchy, completed(hierarchy, Settings(**settings, **_GENTLE)))
    table, sampler = descent.step.anatomy.table, descent.sampler
    start = np.random.default_rng(0).uniform(0, 0.2, table.shape).astype(np.float32)
    table.assign(start)
    descent.step.load()
    with tf.device("CPU:0"):
        (batches,) = sampler.even_batches(tf.data.Dataset.from_tensors(np.array([0, 0])))

    def again() -> int:
        descent.step.run(batches, 0.0, _GENTLE["learning_rate"])
        return sampler.steps * sampler.shape.pairs

    losses = descent.step.run(batches, 0.0, _GENTLE["learning_rate"])
    descent.step.sync()
    return Outcome([losses, table.numpy() - start], again)
