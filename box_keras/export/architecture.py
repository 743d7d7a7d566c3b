"""What it takes to build a model again, besides its weights."""

from typing import Any

import keras

from box_keras.baselines.build import baseline_name, build_baseline
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.layers.derived_embedding import DerivedBoxEmbedding
from box_keras.models import SCORE, build_for, table_layer
from box_keras.settings import BOX, DERIVED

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
