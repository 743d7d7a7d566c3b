"""`load`: reads an export in NumPy alone. No stored code is run."""

import os
import zlib
from typing import Any

import numpy as np

from box_keras.core.errors import InputError
from box_keras.core.storage import damage_named
from box_keras.models.architecture import Architecture
from box_keras.models.blueprint import BASELINES, BOX, CLASSIFIER, LINKS, SETS, Snapshot
from box_keras.space.baseline import BaselineSpace
from box_keras.space.boxes import BoxSpace
from box_keras.space.classifier import Classifier
from box_keras.space.export import versions
from box_keras.space.export.record import EXTRA, WARM_UP, Record
from box_keras.space.export.tf_files import check_records, read_checkpoint
from box_keras.space.links import LinkSpace
from box_keras.space.sets import SetSpace

SPACES: dict[str, Any] = {
    BOX: BoxSpace,
    SETS: SetSpace,
    LINKS: LinkSpace,
    CLASSIFIER: Classifier,
    **dict.fromkeys(BASELINES, BaselineSpace),
}


def load(
    folder: str | os.PathLike[str],
) -> BoxSpace | BaselineSpace | SetSpace | LinkSpace | Classifier:
    """Opens the newest version in a model's folder, or the one version that `folder` is.

    It imports neither TensorFlow nor Keras.

    >>> import tempfile
    >>> from box_keras import Hierarchy, fit
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     version = fit(Hierarchy.from_edges([("dog", "mammal")])).export(folder)
    ...     space = load(folder)
    >>> version.name, list(space.ancestors("dog"))
    ('1', ['mammal'])

    Raises:
        InputError: There is no export, or it is damaged, or its format is newer than this package.
    """
    snapshot, record = read_model(folder)
    space = SPACES[snapshot.architecture.kind]._of_snapshot(
        snapshot, record.hierarchy, record.thresholds, record.settings, record.metrics
    )
    space.k, space.encoder = record.k, record.encoder
    return space


_SUFFIX = "/.ATTRIBUTES/VARIABLE_VALUE"
_REMEDY = "If box-keras exported it, copy or export it again, or name an earlier version's folder"


def read_model(folder: str | os.PathLike[str]) -> tuple[Snapshot, Record]:
    """Reads the newest version in `folder`."""
    version = versions.newest(folder)
    if (version / versions.GRAPH_FILE).exists() and not (version / EXTRA).exists():
        raise InputError(
            f"{version} is a SavedModel without the entities' names, as Keras's `model.export` "
            "writes it. Open it with tf.saved_model.load. For an export that `load` opens, use "
            f"BoxSpace(model, hierarchy).export(folder). If it was one, copy its {EXTRA} too."
        )
    with damage_named(version, _REMEDY, zlib.error, OverflowError):
        record = Record.read(version)
        if (warm_up := version / EXTRA / WARM_UP).exists():
            check_records(warm_up)  # a server refuses a version if they are damaged
        stored = read_checkpoint(version / "variables" / "variables", skip="encoder/")
        weights = {
            name.removeprefix("score/").removesuffix(_SUFFIX): np.asarray(weight, np.float32)
            for name, weight in stored.items()
        }
        dim = weights["table"].shape[-1]
        shape = Architecture.from_stored(record.architecture, record.hierarchy, dim)
        if {name: weight.shape for name, weight in weights.items()} != shape.weight_shapes():
            raise ValueError("its weights and its names do not belong together")
    return Snapshot(shape, weights.pop("table"), weights), record
