"""What a release stores for the tests, and what it is asked. Only public names are used."""

import itertools

import keras
import numpy as np

import box_keras

_NAMES = ["coupé", "自動車", *(f"n{at}" for at in range(2, 24))]
_IS_A = [(child, (child - 1) // 2) for child in range(1, 24)] + [(9, 5), (17, 6), (20, 3), (13, 7)]
_TEXTS = {"labels": [f"label {at}" for at in range(24)], "definitions": ["a, b"] * 24}

SINGLE = box_keras.Hierarchy(_NAMES, {"is_a": _IS_A}, **_TEXTS)
JOINT = box_keras.Hierarchy(
    _NAMES,
    {"is_a": _IS_A, "has_part": [(1, 12), (3, 14), (2, 16)], "part_of": [(4, 11), (11, 13)]},
    transitive=["part_of"],
    **_TEXTS,
)

_BRIEF = {"epochs": 20, "closure_percent": 25}
EXPORTS = {
    "single": (SINGLE, {}),
    "joint": (JOINT, {}),
    "paper": (JOINT, _BRIEF | {"recipe": "paper"}),
    "gumbel": (JOINT, _BRIEF | {"recipe": "annealed"}),
    "derived": (JOINT, _BRIEF | {"recipe": "annealed", "relation_boxes": "derived"}),
    "order": (JOINT, _BRIEF | {"model": "order"}),
    "poincare": (SINGLE, _BRIEF | {"model": "poincare"}),
    "cones": (JOINT, _BRIEF | {"model": "cones", "pretrain_epochs": 5}),
    "transe": (JOINT, _BRIEF | {"model": "transe"}),
    "complex": (JOINT, _BRIEF | {"model": "complex"}),
}

# Damped, so that Adam does not turn another CPU's rounding into a whole step.
_GENTLE = {"epochs": 6, "damping": 1.0, "learning_rate": 0.02}
RUNS = {
    "faithful": {"dim": 3, "epochs": 2},
    "paper": _GENTLE | {"recipe": "paper"},
    "annealed": _GENTLE | {"recipe": "annealed", "relation_boxes": "derived"},
    "cones": _GENTLE | {"model": "cones", "pretrain_epochs": 2, "update": "touched"},
}

TANGLED = JOINT.with_edges(
    {"is_a": _IS_A + [(child, child * child % 11) for child in range(11, 24)]}
)
"""What `RUNS` embed. Its layout takes several steps."""

SEARCH = ["--data=wordnet:mammals", "--model=order", "--epochs=10", "--trials=2", "--json"]
REPRODUCE = ["--quick", "--cell=mammals_10_order", "--json"]


def answers_of(space):
    data = space.hierarchy
    heads, relations, tails = facts_of(data)
    return {
        "class": type(space).__name__,
        "texts": [list(data.names), list(data.labels), list(data.definitions)],
        "edges": {name: data.edges(name).tolist() for name in data.relations},
        "about": [
            sorted(data.transitive),
            space.thresholds,
            space.settings,
            space.metrics,
            space.k,
        ],
        "probability": space.probability(heads, tails, relations).tolist(),
    }


def facts_of(data):
    facts = itertools.product(data.names[::3], data.relations, data.names[::2])
    return [list(column) for column in zip(*facts, strict=True)]


def signatures_of(saved_model):
    def specs(tensors):
        return {name: [one.dtype.name, one.shape.as_list()] for name, one in tensors.items()}

    return {
        name: [specs(call.structured_input_signature[1]), specs(call.structured_outputs)]
        for name, call in saved_model.signatures.items()
    }


def batch_for(model):
    rng = np.random.default_rng(0)
    if not isinstance(model.input, dict):
        return rng.normal(size=(12, 3)).astype(np.float32)
    return {name: rng.integers(3 if name == "relation" else 24, size=12) for name in model.input}


def outputs_of(model):
    return keras.ops.convert_to_numpy(model(batch_for(model))).tolist()
