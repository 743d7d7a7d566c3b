"""What it takes to build a model again, besides its weights."""

from typing import Any

import keras

from box_keras.baselines.build import baseline_name, build_baseline
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.models import SCORE, build_for
from box_keras.settings import BOX

Architecture = dict[str, Any]
"""`model`, which is `box` or a baseline's name, and for boxes `temperature` and `beta`."""


def architecture_of(model: keras.Model) -> Architecture:
    if name := baseline_name(model):
        return {"model": name}
    score = model.get_layer(SCORE)
    return {"model": BOX, "temperature": score.temperature, "beta": score.beta}


def blank_model(architecture: Architecture, hierarchy: Hierarchy, dim: int) -> keras.Model:
    """Builds the model whose weights are yet to be assigned."""
    options = {**architecture, "initializer": "zeros", "n_relations": len(hierarchy.relations)}
    if (name := options.pop("model")) == BOX:
        return build_for(hierarchy.n_entities, dim=dim, **options)
    return build_baseline(name, hierarchy.n_entities, dim, **options)
