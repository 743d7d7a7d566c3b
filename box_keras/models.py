"""Functional Keras models composed of the box layers."""

from typing import Any

import keras

from box_keras import checks
from box_keras.geometry.numerics import Tensor
from box_keras.layers.derived_embedding import DerivedBoxEmbedding
from box_keras.layers.embedding import BoxEmbedding
from box_keras.layers.joint_nodes import JointNodes
from box_keras.layers.log_volume import DEFAULT_TEMPERATURE
from box_keras.layers.score import BoxScore
from box_keras.layers.table import TableLayer
from box_keras.settings import DERIVED, RELATION_BOXES, STORED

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
