"""Box embeddings of hierarchies, in Keras.

Names are imported when first used, so that reading a file does not wait for TensorFlow.
"""

import importlib
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from box_keras.baselines.build import build_baseline
    from box_keras.baselines.riemannian_adam import RiemannianAdam
    from box_keras.boards.callback import BoxTensorBoard
    from box_keras.errors import BoxKerasError, DataWarning, InputError, TrainingError
    from box_keras.fitting import fit
    from box_keras.graphs.hierarchy import Hierarchy
    from box_keras.growth.extension import extend
    from box_keras.layers.derived_embedding import DerivedBoxEmbedding
    from box_keras.layers.embedding import BoxEmbedding
    from box_keras.layers.gumbel_intersection import GumbelIntersection
    from box_keras.layers.initializers import NestedLayout, UniformBoxes
    from box_keras.layers.label_head import BoxLabelHead
    from box_keras.layers.log_volume import LogVolume
    from box_keras.layers.losses import BoxLoss
    from box_keras.layers.projection import BoxProjection
    from box_keras.layers.regularizers import VolumeRegularizer
    from box_keras.layers.score import BoxScore
    from box_keras.layers.soft_intersection import SoftIntersection
    from box_keras.models import build_joint_model, build_model
    from box_keras.placing.placer import Placer
    from box_keras.plots.boxes import plot_boxes
    from box_keras.plots.volumes import plot_volumes
    from box_keras.readers.read import read_hierarchy
    from box_keras.report.page import write_report
    from box_keras.space.baseline import BaselineSpace
    from box_keras.space.boxes import BoxSpace
    from box_keras.space.loading import load
    from box_keras.text.encoder import TextEncoder
    from box_keras.training.dataset import make_dataset

__version__ = "0.1.0"

__all__ = [
    "BaselineSpace",
    "BoxEmbedding",
    "BoxKerasError",
    "BoxLabelHead",
    "BoxLoss",
    "BoxProjection",
    "BoxScore",
    "BoxSpace",
    "BoxTensorBoard",
    "DataWarning",
    "DerivedBoxEmbedding",
    "GumbelIntersection",
    "Hierarchy",
    "InputError",
    "LogVolume",
    "NestedLayout",
    "Placer",
    "RiemannianAdam",
    "SoftIntersection",
    "TextEncoder",
    "TrainingError",
    "UniformBoxes",
    "VolumeRegularizer",
    "build_baseline",
    "build_joint_model",
    "build_model",
    "extend",
    "fit",
    "load",
    "make_dataset",
    "plot_boxes",
    "plot_volumes",
    "read_hierarchy",
    "write_report",
]

_MODULES = {
    "baselines.build": ("build_baseline",),
    **dict.fromkeys(("baselines.cones", "baselines.order", "baselines.poincare"), ()),
    **dict.fromkeys(("baselines.points", "baselines.relational"), ()),
    "baselines.riemannian_adam": ("RiemannianAdam",),
    "boards.callback": ("BoxTensorBoard",),
    "errors": ("BoxKerasError", "DataWarning", "InputError", "TrainingError"),
    "fitting": ("fit",),
    "graphs.hierarchy": ("Hierarchy",),
    "growth.extension": ("extend",),
    "layers.derived_embedding": ("DerivedBoxEmbedding",),
    "layers.embedding": ("BoxEmbedding",),
    "layers.gumbel_intersection": ("GumbelIntersection",),
    "layers.initializers": ("NestedLayout", "UniformBoxes"),
    "layers.joint_nodes": (),
    "layers.label_head": ("BoxLabelHead",),
    "layers.log_volume": ("LogVolume",),
    "layers.losses": ("BoxLoss",),
    "layers.projection": ("BoxProjection",),
    "layers.regularizers": ("VolumeRegularizer",),
    "layers.score": ("BoxScore",),
    "layers.soft_intersection": ("SoftIntersection",),
    "models": ("build_joint_model", "build_model"),
    "placing.placer": ("Placer",),
    "plots.boxes": ("plot_boxes",),
    "plots.volumes": ("plot_volumes",),
    "readers.read": ("read_hierarchy",),
    "report.page": ("write_report",),
    "space.baseline": ("BaselineSpace",),
    "space.boxes": ("BoxSpace",),
    "space.loading": ("load",),
    "text.encoder": ("TextEncoder",),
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
        if module.startswith(("layers.", "baselines.")) and module != "baselines.build":
            importlib.import_module(f"{__name__}.{module}")
