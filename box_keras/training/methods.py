"""For each `model` setting: how it is built, what it minimises, and what updates it."""

import dataclasses
from collections.abc import Callable

import keras

from box_keras import settings
from box_keras.layers.baselines.riemannian_adam import RiemannianAdam
from box_keras.layers.initializers import UniformBoxes
from box_keras.layers.regularizers import VolumeRegularizer
from box_keras.models import build_baseline, build_for
from box_keras.training.recipes.defaults import CONES_START, Use
from box_keras.training.step.baseline_objectives import (
    HingeObjective,
    LogisticObjective,
    SoftmaxObjective,
)
from box_keras.training.step.objectives import BoxObjective, Objective

# Keras's 1e-7 is as large as a leaf's gradient under a loss averaged over a large batch.
_EPSILON = 1e-9


def _boxes(n_entities: int, n_relations: int, use: Use) -> keras.Model:
    geometry = {"temperature": use["temperature"], "beta": use["beta"]}
    regularizer = None
    if use.get("regularization"):
        regularizer = VolumeRegularizer(
            use["regularization"], use["volume_threshold"], use["volume_bound"], **geometry
        )
    initializer = UniformBoxes(extent=use["spread"], seed=use["seed"])
    return build_for(
        n_entities,
        n_relations,
        use["dim"],
        use.get("relation_boxes", settings.STORED),
        initializer=initializer,
        regularizer=regularizer,
        **geometry,
    )


def _points(n_entities: int, n_relations: int, use: Use) -> keras.Model:
    low = 0.0 if use["model"] == settings.ORDER else -use["spread"]
    initializer = keras.initializers.RandomUniform(low, use["spread"], seed=use["seed"])
    return build_baseline(
        use["model"], n_entities, use["dim"], n_relations=n_relations, initializer=initializer
    )


def _adam(use: Use) -> keras.optimizers.Optimizer:
    return keras.optimizers.Adam(*_adam_constants(use))


def _riemannian_adam(use: Use) -> keras.optimizers.Optimizer:
    return RiemannianAdam(*_adam_constants(use))


def _adam_constants(use: Use) -> tuple[float, float, float, float]:
    epsilon = use["damping"] / use["batch_size"] if "damping" in use else _EPSILON
    return use["learning_rate"], use["momentum"], use["rms_decay"], epsilon


@dataclasses.dataclass(frozen=True)
class Method:
    """One row of the paper's tables.

    Attributes:
        build: Makes the untrained model, from the numbers of entities and relations.
        objective: Made from that model.
        optimizer: Returns a new one.
        start_from: The settings of a model to train first, for `pretrain_epochs` on the same edges,
            and the factor by which its points become this one's first.
    """

    build: Callable[[int, int, Use], keras.Model]
    objective: type[Objective]
    optimizer: Callable[[Use], keras.optimizers.Optimizer] = _adam
    start_from: tuple[Use, float] | None = None


METHODS = {
    settings.BOX: Method(_boxes, BoxObjective),
    settings.UNREGULARIZED: Method(_boxes, BoxObjective),
    settings.ORDER: Method(_points, HingeObjective),
    settings.POINCARE: Method(_points, SoftmaxObjective, _riemannian_adam),
    settings.CONES: Method(_points, HingeObjective, _riemannian_adam, (CONES_START, 0.7)),
    settings.TRANSE: Method(_points, LogisticObjective),
    settings.COMPLEX: Method(_points, LogisticObjective),
}
