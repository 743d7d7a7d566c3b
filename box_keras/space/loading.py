"""`load`, and the kind of space that suits a model."""

import os

import keras

from box_keras.models import baseline_name
from box_keras.space.baseline import BaselineSpace
from box_keras.space.boxes import BoxSpace
from box_keras.space.export.saved_model import read_model


def space_class(model: keras.Model) -> type[BoxSpace] | type[BaselineSpace]:
    return BaselineSpace if baseline_name(model) else BoxSpace


def load(folder: str | os.PathLike[str]) -> BoxSpace | BaselineSpace:
    """Opens the newest version in a model's folder, or the one version that `folder` is.

    Raises:
        InputError: There is no export, or it is damaged, or its format is newer than this package.
    """
    model, record = read_model(folder)
    space = space_class(model)(
        model, record.hierarchy, record.thresholds, record.settings, record.metrics
    )
    space.k = record.k
    if isinstance(space, BoxSpace):
        space.ancestors(space.names[0])  # builds the indexes, so the first question is quick too
    return space
