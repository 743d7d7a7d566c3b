"""Writes and reads one version of an exported model."""

import contextlib
import os
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf

from box_keras.errors import BoxKerasError, reason_of
from box_keras.models import Anatomy, Architecture
from box_keras.space.export import versions
from box_keras.space.export.record import Record
from box_keras.space.export.server_files import check_warm_up, write_config, write_warm_up
from box_keras.space.export.serving import ServingModule
from box_keras.storage import damage_named

_VARIABLE = "{}/.ATTRIBUTES/VARIABLE_VALUE"
_PATTERN = set("[*?\\") - {os.sep}
_REMEDY = "If box-keras exported it, copy or export it again, or name an earlier version's folder"


def write_model(folder: str | os.PathLike[str], anatomy: Anatomy, record: Record) -> Path:
    """Exports the next version into `folder`, whole or not at all, and returns its path."""
    module = ServingModule(anatomy, record.hierarchy, record.thresholds, record.k)
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    with versions.draft(Path(folder)) as draft:
        try:
            signatures = module.signatures()
            tf.saved_model.save(module, os.fspath(draft), signatures, options)
            record.write(draft)
            write_warm_up(draft, signatures, record.hierarchy)
        except tf.errors.OpError as error:
            raise BoxKerasError(
                f"Could not export to {folder}: {reason_of(error)}. Earlier versions are unharmed. "
                "Mend that, and export again."
            ) from error
        write_config(Path(folder))
        return versions.publish(draft, Path(folder))


def read_model(folder: str | os.PathLike[str]) -> tuple[Anatomy, Record]:
    """Rebuilds the newest version in `folder` from its weights. No stored code is run."""
    version = versions.newest(folder)
    with damage_named(version, _REMEDY, zlib.error, tf.errors.OpError):
        record = Record.read(version)
        check_warm_up(version)
        weights = _weights(version)
        table = weights[_VARIABLE.format("table")]
        shape = Architecture.from_stored(record.architecture, record.hierarchy, table.shape[-1])
        anatomy = shape.assemble("zeros")
        if table.shape != tuple(anatomy.table.shape):
            raise ValueError("its weights and its names do not belong together")
        anatomy.table.assign(table)
        for name, weight in anatomy.small_weights.items():
            weight.assign(weights[_VARIABLE.format(f"score/{name}")])
    return anatomy, record


def _weights(version: Path) -> dict[str, np.ndarray]:
    """Reads every stored tensor, needed or not, so that any damage to their file shows."""
    with _without_patterns(version / "variables") as folder:
        reader = tf.train.load_checkpoint(os.fspath(folder / "variables"))
        return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


@contextlib.contextmanager
def _without_patterns(folder: Path) -> Iterator[Path]:
    """TensorFlow takes a checkpoint's path for a glob, so `out [2]` needs another name."""
    if _PATTERN.isdisjoint(os.fspath(folder)):
        yield folder
        return
    with tempfile.TemporaryDirectory() as scratch:
        (link := Path(scratch) / "variables").symlink_to(folder.resolve())
        yield link
