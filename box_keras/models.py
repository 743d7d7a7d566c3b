"""Functional Keras models composed of the box layers."""

from typing import Any

import keras
from keras import ops

from box_keras import checks
from box_keras.geometry.numerics import Tensor
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.layers.baselines.cones import ConeScore
from box_keras.layers.baselines.energy import EnergyScore
from box_keras.layers.baselines.order import OrderScore
from box_keras.layers.baselines.poincare import PoincareScore
from box_keras.layers.baselines.points import PointEmbedding
from box_keras.layers.baselines.relational import ComplExScore, TransEScore
from box_keras.layers.derived_embedding import DerivedBoxEmbedding
from box_keras.layers.embedding import BoxEmbedding
from box_keras.layers.joint_nodes import JointNodes
from box_keras.layers.log_volume import DEFAULT_TEMPERATURE
from box_keras.layers.score import BoxScore
from box_keras.layers.table import TableLayer
from box_keras.settings import BOX, DERIVED, RELATION_BOXES, STORED

EMBEDDING, SCORE = "boxes", "log_probability"
"""The names of the `BoxEmbedding` and the `BoxScore` in both models."""


def build_model(
    n_entities: int,
    dim: int = 5,
    *,
    temperature: float = DEFAULT_TEMPERATURE,
    beta: float = 0.0,
    initializer: Any = None,
    regularizer: Any = None,
) -> keras.Model:
    """Builds the model of one relation: one box an entity, the head inside the tail.

    Its inputs are `{"head", "tail"}`, integer ids of shape `(B,)`. Its output is
    log P(tail | head), shape `(B, 1)`. `BoxEmbedding` and `BoxScore` explain the arguments.
    """
    inputs = id_inputs("head", "tail")
    embed = BoxEmbedding(n_entities, dim, initializer, regularizer, name=EMBEDDING)
    score = BoxScore(temperature, beta, name=SCORE)
    return keras.Model(inputs, score([embed(inputs["head"]), embed(inputs["tail"])]), name="box")


def build_joint_model(
    n_entities: int,
    dim: int = 5,
    *,
    n_relations: int = 2,
    relation_boxes: str = STORED,
    temperature: float = DEFAULT_TEMPERATURE,
    beta: float = 0.0,
    initializer: Any = None,
    regularizer: Any = None,
) -> keras.Model:
    """Builds the model of `is_a` and further relations: one box an entity and relation.

    It is `build_model` with a third input, `"relation"`: 0 asks `head is_a tail`, 1 asks
    `head has_part tail`, and 2, for training, asks whether things with the head as a part have the
    tail as a part. Relation number `r` has the codes `2r - 1` and `2r`.

    With `relation_boxes="derived"` only the entities' own boxes are stored, so the model does not
    grow with `n_relations`. See `DerivedBoxEmbedding`.
    """
    inputs = id_inputs("head", "relation", "tail")
    head, tail = JointNodes(n_entities, n_relations, name="nodes")(list(inputs.values()))
    options = {"initializer": initializer, "regularizer": regularizer, "name": EMBEDDING}
    embed: BoxEmbedding
    if checks.one_of("relation_boxes", relation_boxes, RELATION_BOXES) == DERIVED:
        embed = DerivedBoxEmbedding(n_entities, dim, n_relations, **options)
    else:
        embed = BoxEmbedding(n_relations * n_entities, dim, **options)
    score = BoxScore(temperature, beta, name=SCORE)
    return keras.Model(inputs, score([embed(head), embed(tail)]), name="joint_box")


def build_for(
    n_entities: int, n_relations: int, dim: int, relation_boxes: str = STORED, **options: Any
) -> keras.Model:
    """Builds whichever of the two models suits the number of relations."""
    if n_relations == 1:
        return build_model(n_entities, dim, **options)
    return build_joint_model(
        n_entities, dim, n_relations=n_relations, relation_boxes=relation_boxes, **options
    )


def build_from_table(table: Tensor, n_relations: int, **options: Any) -> keras.Model:
    """Builds the model whose `BoxEmbedding` has these `(n_nodes, 2, dim)` weights."""
    n_nodes, _, dim = table.shape
    model = build_for(n_nodes // n_relations, n_relations, dim, initializer="zeros", **options)
    model.get_layer(EMBEDDING).table.assign(table)
    return model


def table_layer(model: keras.Model) -> TableLayer:
    """Returns the layer that holds a model's boxes, or a baseline's points."""
    return next(layer for layer in model.layers if isinstance(layer, TableLayer))


def small_weights(model: keras.Model) -> dict[str, keras.Variable]:
    """Returns every weight but the table, by name."""
    table = table_layer(model).table
    return {weight.name: weight for weight in model.weights if weight is not table}


def id_inputs(*names: str) -> dict[str, Tensor]:
    """Returns a model's inputs: one batch of integer ids for each name."""
    # Keras casts what it is given to the input's type, and int32 would wrap 2**32 + 1 to entity 1.
    dtype = "int32" if keras.backend.backend() == "jax" else "int64"
    return {name: keras.Input((), dtype=dtype, name=name) for name in names}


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


Architecture = dict[str, Any]
"""`model`, which is `box` or a baseline's name, and for boxes `temperature` and `beta`,
and `relation_boxes` if they are derived."""


def architecture_of(model: keras.Model) -> Architecture:
    if name := baseline_name(model):
        return {"model": name}
    score = model.get_layer(SCORE)
    architecture = {"model": BOX, "temperature": score.temperature, "beta": score.beta}
    if isinstance(table_layer(model), DerivedBoxEmbedding):
        architecture["relation_boxes"] = DERIVED
    return architecture


def blank_model(architecture: Architecture, hierarchy: Hierarchy, dim: int) -> keras.Model:
    """Builds the model whose weights are yet to be assigned."""
    options = {**architecture, "initializer": "zeros", "n_relations": len(hierarchy.relations)}
    if (name := options.pop("model")) == BOX:
        return build_for(hierarchy.n_entities, dim=dim, **options)
    return build_baseline(name, hierarchy.n_entities, dim, **options)
