"""`BoxLabelHead`, an output layer that scores a box against the box of each label."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

import keras
import numpy as np
from keras import ops
from scipy import stats

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.geometry import boxes
from box_keras.geometry.numerics import Tensor
from box_keras.graphs.closure import closure
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.layers.base import Shape
from box_keras.layers.ids import shielded
from box_keras.layers.label_layer import LabelLayer
from box_keras.layers.probability import PROBABILITY
from box_keras.layers.projection import DEFAULT_SCALE

_EVERYTHING = np.array([[-1e9], [1e9]])
_CUT_SOFTNESS = 0.1  # of beta: a face just outside its parent's still gets a gradient


class NamedBoxes(Protocol):
    """What a `BoxSpace` has."""

    hierarchy: Hierarchy

    @property
    def boxes(self) -> np.ndarray: ...


@keras.saving.register_keras_serializable("box_keras")
class BoxLabelHead(LabelLayer):
    """Turns boxes `(..., 2, dim)` into P(label | box) for every label, `(..., n_labels)`.

    Each label's box is cut to those of its ancestors. So however the boxes are trained, no label
    is likelier than its parent. Make one with `from_space`. Unless you need a space's own boxes,
    `HierarchyHead` is faster and more accurate.

    >>> from box_keras import fit
    >>> space = fit(Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")]))
    >>> head = BoxLabelHead.from_space(space, spread=None, beta=0.0)
    >>> head.decode(head(space.box("cat")[None]))
    [['cat']]

    Args:
        labels: The name of each output.
        edges: The (child, parent) pairs, as positions in `labels`.
        dim: The number of dimensions.
        temperature: See `BoxScore`, also for `beta`.
        aliases: A second name for each label, or `""`, which `targets` also takes.
        output: See `HierarchyHead`.
        zoom: Multiplies the corners of the boxes that it is given.
    """

    def __init__(
        self,
        labels: Sequence[str],
        edges: Any,
        dim: int,
        temperature: float = boxes.LAYOUT_TEMPERATURE,
        beta: float = 0.3,
        aliases: Sequence[str] | None = None,
        output: str = PROBABILITY,
        zoom: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(Hierarchy(labels, {"is_a": edges}, labels=aliases), output, **kwargs)
        self.zoom = checks.positive("zoom", zoom)
        self.dim = checks.whole("dim", dim)
        self.temperature = checks.positive("temperature", temperature)
        self.beta = checks.positive("beta", beta, or_zero=True)
        self.corners = self.add_weight(name="corners", shape=(len(labels), 2, dim))
        # Row i lists label i's ancestors from the top down, itself, and then a box of everything.
        counts = np.diff(self._above.indptr)
        row, column = self._above.nonzero()
        self._lines = np.full((len(labels), counts.max()), len(labels), np.int32)
        is_used = np.arange(counts.max()) < counts[:, None]
        self._lines[is_used] = column[np.lexsort((column, counts[column], row))]

    @classmethod
    def from_space(
        cls,
        space: NamedBoxes,
        labels: Sequence[str] | None = None,
        *,
        trainable: bool = False,
        spread: float | None = 2.0,
        **options: Any,
    ) -> Self:
        """Copies the boxes of a trained `BoxSpace`.

        Args:
            labels: The entities to score, by default all.
            trainable: Fine-tune the copy.
            spread: In each dimension the faces keep their order, but are spaced evenly from
                `-spread` to `spread`, and then moved outward by 1. A built layout has sides
                from 1 to 100,000, which no network can aim at. The small boxes of a `BoxProjection`
                are zoomed to that size. `None` keeps the coordinates of both.
            **options: `temperature`, `beta`, `output`, `zoom` and `name`.
        """
        if not hasattr(space, "boxes") or not hasattr(space, "hierarchy"):
            raise InputError(f"from_space takes a BoxSpace. Received: {type(space).__name__}")
        data = space.hierarchy
        chosen = np.arange(data.n_entities) if labels is None else data.index.numbers(labels)
        if not len(chosen):
            raise InputError("`labels` is empty. Name at least one, or leave it out for all.")
        part = data.with_edges(
            {data.relations[0]: closure(data.edges(), data.n_entities, chosen)}
        ).subset(chosen)
        corners = space.boxes[chosen]
        if spread is not None:
            ranks = stats.rankdata(corners.reshape(2 * len(chosen), -1), axis=0) - 1
            even = (2 * ranks / (len(ranks) - 1) - 1) * checks.positive("spread", spread)
            corners = even.reshape(corners.shape) + np.sign(_EVERYTHING)
            options.setdefault("zoom", 1 / DEFAULT_SCALE)
        options |= {"aliases": part.labels, "trainable": trainable}
        head = cls(part.names, part.reduction(), corners.shape[2], **options)
        head.corners.assign(corners)
        return head

    @property
    def boxes(self) -> Tensor:
        """The labels' boxes as they are scored, shape `(n_labels, 2, dim)`."""
        everything = np.broadcast_to(_EVERYTHING, (1, 2, self.dim)).astype(self.compute_dtype)
        table = ops.concatenate([self.corners, everything])
        lines = boxes.unstack(ops.take(table, self._lines, axis=0))
        return boxes.stack(boxes.intersection_along(lines, _CUT_SOFTNESS * self.beta, axis=1))

    def build(self, input_shape: Shape) -> None:
        self._check_boxes([input_shape, (2, self.dim)])

    def call(self, inputs: Tensor, training: bool | None = None) -> Tensor:
        lower, upper = boxes.unstack(self.zoom * inputs)
        labels = boxes.unstack(shielded(self.boxes, training))
        tail = ops.transpose(labels[0]), ops.transpose(labels[1])
        head = lower[..., None], upper[..., None]
        log_p = boxes.log_conditional(head, tail, self.temperature, self.beta, axis=-2)
        return self._as_output(log_p, training)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-2], len(self.labels))

    def get_config(self) -> dict[str, Any]:
        geometry = {"dim": self.dim, "temperature": self.temperature, "beta": self.beta}
        data = {"labels": list(self.labels), "edges": self.edges.tolist()}
        data["aliases"] = list(self._hierarchy.labels)
        return {**super().get_config(), **data, **geometry, "zoom": self.zoom}
