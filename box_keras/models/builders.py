"""The functions that build ready models. Those for boxes share their options and defaults."""

from typing import Any

import keras

from box_keras.core import checks
from box_keras.geometry import boxes
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.layers.initializers import NestedLayout, UniformBoxes
from box_keras.layers.probability import PROBABILITY
from box_keras.models.anatomy import Anatomy
from box_keras.models.architecture import Architecture
from box_keras.models.blueprint import BASELINES, BOX, PAPER, PRESETS, STORED, TRAINED, TRAINED_DIM

# The temperature and beta of each recipe, and the side and extent of its first boxes.
_PRESETS = {
    TRAINED: (boxes.DEFAULT_TEMPERATURE, boxes.DEFAULT_BETA, None, boxes.START_EXTENT),
    PAPER: (boxes.PAPER_TEMPERATURE, 0.0, boxes.PAPER_SIDE, boxes.PAPER_EXTENT),
}


def build_joint_model(
    n_entities: int,
    dim: int = 5,
    *,
    n_relations: int = 2,
    recipe: str = TRAINED,
    relation_boxes: str = STORED,
    temperature: float | None = None,
    beta: float | None = None,
    initializer: Any = None,
    regularizer: Any = None,
    output: str = PROBABILITY,
    seed: int | None = None,
) -> keras.Model:
    """Builds the model of `is_a` and further relations, with a box for each entity and relation.

    Its inputs are `{"head", "relation", "tail"}`, integers of shape `(B,)`, and its output is
    P(tail | head), shape `(B, 1)`. `Hierarchy.relation_code` gives a relation's code. With the
    batches of `make_dataset` and a plain `compile("adam", BoxLoss())`, it learns a hierarchy.

    >>> build_joint_model(100, dim=5).count_params()
    2000

    Args:
        n_relations: The number of relations, `is_a` included.
        recipe: Gives the next options their defaults. `"trained"` has Gumbel boxes that start on
            top of each other, at a scale that suits Adam's default rate. `"paper"` has the
            scattered, soft boxes of Patel et al. (2020).
        relation_boxes: With `"derived"` only the entities' own boxes are stored, so the model does
            not grow with `n_relations`. See `DerivedBoxEmbedding`.
        temperature: See `BoxScore`, also for `beta`.
        initializer: See `BoxEmbedding`, also for `regularizer`.
        output: `"probability"`, or `"log_probability"`, which needs `BoxLoss`.
        seed: Fixes the random start.
    """
    return _build(**locals(), is_joint=True)


def build_model(
    n_entities: int,
    dim: int = 5,
    *,
    recipe: str = TRAINED,
    relation_boxes: str = STORED,
    temperature: float | None = None,
    beta: float | None = None,
    initializer: Any = None,
    regularizer: Any = None,
    output: str = PROBABILITY,
    seed: int | None = None,
) -> keras.Model:
    """Builds the model of one relation: `build_joint_model` without the `"relation"` input.

    >>> sorted(build_model(100).input)
    ['head', 'tail']
    """
    return _build(**locals(), n_relations=1)


def build_model_for(
    hierarchy: Hierarchy,
    dim: int | None = None,
    *,
    recipe: str = TRAINED,
    relation_boxes: str = STORED,
    temperature: float | None = None,
    beta: float | None = None,
    initializer: Any = None,
    regularizer: Any = None,
    output: str = PROBABILITY,
    seed: int | None = None,
) -> keras.Model:
    """Builds `build_model` or `build_joint_model`, whichever a hierarchy needs, at its size.

    >>> build_model_for(Hierarchy.from_edges([("dog", "mammal")]), dim=4).count_params()
    16

    Args:
        dim: By default 16, or as many more as a `NestedLayout` initializer needs.
    """
    options = dict(locals())
    check_hierarchy("build_model_for", options.pop("hierarchy"))
    if dim is None:
        needed = initializer.needed_dim() if isinstance(initializer, NestedLayout) else 0
        options["dim"] = max(TRAINED_DIM, needed)
    return _build(**options, n_entities=hierarchy.n_entities, n_relations=len(hierarchy.relations))


def build_baseline(
    name: str,
    n_entities: int,
    dim: int = 10,
    *,
    n_relations: int = 1,
    initializer: Any = None,
    output: str = PROBABILITY,
    seed: int | None = None,
) -> keras.Model:
    """Builds `order`, `poincare`, `cones`, `transe` or `complex`.

    With one relation its inputs and output are those of `build_model`, and with more those of
    `build_joint_model`. The first three have a point for each entity and relation; the last two
    have one for each entity, and a vector for each relation. Train `poincare` and `cones` with
    `RiemannianAdam`.

    >>> build_baseline("order", 100, dim=4, n_relations=2).get_layer("points").table.shape[0]
    200
    """
    architecture = Architecture(
        checks.one_of("name", name, BASELINES), n_entities, dim, n_relations
    )
    start = initializer or keras.initializers.RandomUniform(seed=seed)
    return Anatomy.assembled(architecture, start, output=output).model


def _build(
    recipe: str,
    temperature: float | None,
    beta: float | None,
    initializer: Any,
    regularizer: Any,
    output: str,
    seed: int | None,
    is_joint: bool = False,
    **sizes: Any,
) -> keras.Model:
    usual_temperature, usual_beta, side, extent = _PRESETS[checks.one_of("recipe", recipe, PRESETS)]
    temperature = usual_temperature if temperature is None else temperature
    architecture = Architecture(
        BOX,
        temperature=checks.positive("temperature", temperature),
        beta=usual_beta if beta is None else beta,
        **sizes,
    )
    start = initializer or UniformBoxes(side, extent, seed)
    anatomy = Anatomy.assembled(architecture, start, regularizer, is_joint=is_joint, output=output)
    return anatomy.model
