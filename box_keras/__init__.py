"""Box embeddings of hierarchies, in Keras.

Names are imported when first used, so that reading a file does not wait for TensorFlow.
"""

import importlib
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from box_keras.errors import BoxKerasError, DataWarning, InputError, TrainingError
    from box_keras.fitting import fit
    from box_keras.graphs.hierarchy import Hierarchy
    from box_keras.layers.embedding import BoxEmbedding
    from box_keras.layers.gumbel_intersection import GumbelIntersection
    from box_keras.layers.initializers import NestedLayout, UniformBoxes
    from box_keras.layers.log_volume import LogVolume
    from box_keras.layers.losses import BoxLoss
    from box_keras.layers.regularizers import VolumeRegularizer
    from box_keras.layers.score import BoxScore
    from box_keras.layers.soft_intersection import SoftIntersection
    from box_keras.models import build_joint_model, build_model
    from box_keras.readers.read import read_hierarchy
    from box_keras.space import BoxSpace, load
    from box_keras.training.dataset import make_dataset

__version__ = "0.1.0"

__all__ = [
    "BoxEmbedding",
    "BoxKerasError",
    "BoxLoss",
    "BoxScore",
    "BoxSpace",
    "DataWarning",
    "GumbelIntersection",
    "Hierarchy",
    "InputError",
    "LogVolume",
    "NestedLayout",
    "SoftIntersection",
    "TrainingError",
    "UniformBoxes",
    "VolumeRegularizer",
    "build_joint_model",
    "build_model",
    "fit",
    "load",
    "make_dataset",
    "read_hierarchy",
]

_MODULES = {
    "errors": ("BoxKerasError", "DataWarning", "InputError", "TrainingError"),
    "fitting": ("fit",),
    "graphs.hierarchy": ("Hierarchy",),
    "layers.embedding": ("BoxEmbedding",),
    "layers.gumbel_intersection": ("GumbelIntersection",),
    "layers.initializers": ("NestedLayout", "UniformBoxes"),
    "layers.joint_nodes": (),
    "layers.log_volume": ("LogVolume",),
    "layers.losses": ("BoxLoss",),
    "layers.regularizers": ("VolumeRegularizer",),
    "layers.score": ("BoxScore",),
    "layers.soft_intersection": ("SoftIntersection",),
    "models": ("build_joint_model", "build_model"),
    "readers.read": ("read_hierarchy",),
    "space": ("BoxSpace", "load"),
    "training.dataset": ("make_dataset",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


@wrapt.when_imported("keras")
def _register_layers(_keras: object) -> None:
    """Makes `import box_keras` enough for `keras.models.load_model`, in either import order."""
    for module in _MODULES:
        if module.startswith("layers."):
            importlib.import_module(f"{__name__}.{module}")
