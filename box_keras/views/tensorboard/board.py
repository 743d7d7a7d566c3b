"""`Board`: the summaries that `fit` and the Keras callback both write."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from box_keras.errors import InputError
from box_keras.geometry import boxes
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.order import top_down
from box_keras.layers.embedding import BoxEmbedding
from box_keras.layers.log_volume import DEFAULT_TEMPERATURE, LogVolume
from box_keras.layers.score import BoxScore
from box_keras.models import baseline_name, table_layer
from box_keras.views.tensorboard.picture import Picture
from box_keras.views.tensorboard.projector import MOST_POINTS, write_projector

_MOST_COUNTED = 100_000  # a histogram of more boxes is of an evenly spaced sample


class Board:
    """Writes to the current summary writer, and the projector's files into `folder`."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        hierarchy: Hierarchy,
        watch: str | Sequence[str] = (),
        dims: Sequence[int] | None = None,
    ) -> None:
        self._folder, self._hierarchy = Path(folder), hierarchy
        self._picture = Picture(hierarchy, watch, dims)

    def write(self, model: keras.Model, step: int, is_final: bool) -> None:
        data = self._hierarchy
        if baseline_name(model):
            if is_final:
                shown = top_down(data.edges(), data.n_entities, MOST_POINTS)
                write_projector(self._folder, data, shown, table_layer(model).call(shown))
            return
        embedding, geometry = box_layers(model)
        counted = np.arange(0, data.n_entities, math.ceil(data.n_entities / _MOST_COUNTED))
        for relation in data.relations:
            corners = boxes.unstack(embedding.call(data.tail_nodes(relation).start + counted))
            log_volume = boxes.log_volume(corners, *geometry)
            if not np.isfinite(log_volume).all():  # the loss shows that it has diverged
                return
            tf.summary.histogram(f"log10_volume/{relation}", log_volume / math.log(10), step)
            tf.summary.histogram(f"sides/{relation}", corners[1] - corners[0], step)
        self._picture.write(embedding, geometry[0], step, is_final)
        if is_final:
            shown = top_down(data.edges(), data.n_entities, MOST_POINTS)
            write_projector(self._folder, data, shown, np.mean(embedding.call(shown), axis=1))


def box_layers(model: keras.Model) -> tuple[BoxEmbedding, tuple[float, float]]:
    """Returns any model's first `BoxEmbedding`, and the temperature and beta of its volumes."""
    layers = list(model._flatten_layers())
    embeddings = [layer for layer in layers if isinstance(layer, BoxEmbedding)]
    if not embeddings:
        raise InputError(f"The model {model.name!r} has no BoxEmbedding to show.")
    scales = (
        (layer.temperature, layer.beta)
        for layer in layers
        if isinstance(layer, BoxScore | LogVolume)
    )
    return embeddings[0], next(scales, (DEFAULT_TEMPERATURE, 0.0))
