"""The picture of some boxes, frame after frame."""

import importlib.util
import io
import warnings
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from box_keras.graphs import joint
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.layers.embedding import BoxEmbedding
from box_keras.views.plots.canvas import require_matplotlib
from box_keras.views.plots.drawing import draw_scene
from box_keras.views.plots.scene import compose
from box_keras.views.plots.selection import select


class Picture:
    """Draws the watched entities at every step that it is given, in the same two dimensions.

    With none to watch, it draws the entity with the most children, once, if it has matplotlib.
    """

    def __init__(
        self, hierarchy: Hierarchy, watch: str | Sequence[str], dims: Sequence[int] | None
    ) -> None:
        self._hierarchy, self._dims = hierarchy, dims
        self._watched = select(hierarchy, watch) if watch is not None and len(watch) else None
        if self._watched:
            require_matplotlib()

    def write(self, embedding: BoxEmbedding, temperature: float, step: int, is_final: bool) -> None:
        data, shown = self._hierarchy, self._watched
        if not (shown or (is_final and importlib.util.find_spec("matplotlib"))):
            return
        if not shown:
            busiest = np.bincount(data.edges()[:, 1], minlength=1).argmax()
            shown = select(data, data.names[busiest], data.relations[0])
        slots = np.array([data.slot(box.relation) for box in shown])
        entities = data.index.numbers(box.name for box in shown)
        corners = embedding.call(joint.node(slots, entities, data.n_entities))
        scene = compose(shown, np.asarray(corners), data.relations, temperature, self._dims)
        self._dims = scene.dims if len(scene.dims) == 2 else None
        png = io.BytesIO()
        # Nobody who did not ask for a picture needs to hear that a font is missing.
        with warnings.catch_warnings(action=None if self._watched else "ignore"):
            draw_scene(scene).savefig(png, format="png", dpi=100)
        tf.summary.image("boxes", tf.io.decode_png(png.getvalue(), 3)[None], step)
