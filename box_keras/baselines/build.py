"""`build_baseline`: a functional model with the inputs and the output of the box models."""

from typing import Any

import keras
from keras import ops

from box_keras import checks
from box_keras.baselines.cones import ConeScore
from box_keras.baselines.energy import EnergyScore
from box_keras.baselines.order import OrderScore
from box_keras.baselines.poincare import PoincareScore
from box_keras.baselines.points import PointEmbedding
from box_keras.baselines.relational import ComplExScore, TransEScore
from box_keras.layers.joint_nodes import JointNodes
from box_keras.models import SCORE, id_inputs

POINTS = "points"
"""The name of a baseline's `PointEmbedding`."""

_SCORES: dict[str, type[EnergyScore]] = {
    "order": OrderScore,
    "poincare": PoincareScore,
    "cones": ConeScore,
    "transe": TransEScore,
    "complex": ComplExScore,
}


def build_baseline(
    name: str, n_entities: int, dim: int = 10, *, n_relations: int = 1, initializer: Any = "uniform"
) -> keras.Model:
    """Builds `order`, `poincare`, `cones`, `transe` or `complex`.

    With one relation its inputs are those of `build_model`, and with more those of
    `build_joint_model`. Its output is a log probability, shape `(B, 1)`. The first three have a
    point for each entity and relation; the last two have one for each entity, and a vector for
    each relation. Train `poincare` and `cones` with `RiemannianAdam`.

    >>> build_baseline("order", 100, dim=4, n_relations=2).get_layer("points").table.shape[0]
    200
    """
    score = _SCORES[checks.one_of("name", name, tuple(_SCORES))](n_relations, name=SCORE)
    n_points = n_entities * (1 if score.has_relation_vectors else n_relations)
    embed = PointEmbedding(n_points, dim, initializer, score.constraint(), name=POINTS)
    if n_relations == 1:
        inputs = id_inputs("head", "tail")
        return keras.Model(inputs, score([embed(ids) for ids in inputs.values()]), name=name)
    inputs = id_inputs("head", "relation", "tail")
    head, tail = JointNodes(n_entities, n_relations, name="nodes")(list(inputs.values()))
    # A bad id is node -1. It must stay out of range as a row, and in range as a relation.
    relation = ops.maximum(tail // n_entities - ops.maximum(head, 0) // n_entities, 0)
    points = [embed(ops.minimum(node, node % n_points)) for node in (head, tail)]
    return keras.Model(inputs, score([*points, relation]), name=name)


def baseline_name(model: keras.Model) -> str | None:
    """Returns the name under which `build_baseline` builds such a model, if it does."""
    kinds = {type(layer) for layer in model.layers}
    return next((name for name, kind in _SCORES.items() if kind in kinds), None)
