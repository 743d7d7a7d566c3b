"""Scores many pairs of a model's boxes, and finds the pairs that score high."""

import functools
from collections.abc import Iterator

import keras
import numpy as np
import tensorflow as tf

from box_keras.errors import InputError
from box_keras.geometry import boxes
from box_keras.graphs.dominance import dominated
from box_keras.graphs.edges import as_edges
from box_keras.models import EMBEDDING, SCORE
from box_keras.scoring.blocks import graph_of, grid_in_blocks, pairs_in_blocks, require_tensorflow

SLACK = 0.999
"""A search lets through a little more than it must, against rounding."""


class Scorer:
    """A snapshot of a model's boxes, scored by the model's own `BoxScore` layer.

    Attributes:
        boxes: Every node's box, shape `(n_nodes, 2, dim)`.
    """

    def __init__(self, model: keras.Model) -> None:
        require_tensorflow()
        if not {EMBEDDING, SCORE} <= {layer.name for layer in model.layers}:
            raise InputError(
                f"The model needs a BoxEmbedding named {EMBEDDING!r} and a BoxScore named "
                f"{SCORE!r}, as build_model and build_joint_model give it."
            )
        self._embedding, score = model.get_layer(EMBEDDING), model.get_layer(SCORE)
        geometry = score.temperature, score.beta
        some = tf.TensorSpec([None, 2, self._embedding.dim], self._embedding.compute_dtype)

        def pairs(head: tf.Tensor, tail: tf.Tensor) -> tf.Tensor:
            return score.call([head, tail])[:, 0]

        def row(head: tf.Tensor, tails: tf.Tensor) -> tf.Tensor:
            return boxes.log_conditional((head[0], head[1]), (tails[0], tails[1]), *geometry, 0)

        def volume(box: tf.Tensor) -> tf.Tensor:
            return boxes.rounded_log_volume(boxes.unstack(box), *geometry)

        def overlap(head: tf.Tensor, least: tf.Tensor) -> tf.Tensor:
            return boxes.least_overlap(boxes.unstack(head), least, *geometry)

        # For a small batch, a graph is several times as fast as eager mode.
        self._pairs, self._block = graph_of(pairs, some, some), graph_of(pairs, jit_compile=True)
        self._grid, self._volume = grid_in_blocks(row), graph_of(volume, some)
        self._overlap = graph_of(overlap, some, tf.TensorSpec([], some.dtype))
        self.boxes = np.asarray(self._embedding.boxes)
        self._head_limits: dict[tuple[int, float], np.ndarray] = {}

    def log_probability(self, pairs: np.ndarray) -> np.ndarray:
        """Returns log P(tail | head) for `(m, 2)` pairs of nodes."""
        return pairs_in_blocks(
            pairs, lambda some: self.boxes.take(some.T, axis=0), self._pairs, self._block
        )

    def probability(self, pairs: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probability(pairs))

    def grid(self, heads: np.ndarray, tails: range) -> np.ndarray:
        """Returns log P for each head against each tail."""
        return self._grid(self.boxes[heads], self.boxes[tails.start : tails.stop])

    def of_boxes(self, head: np.ndarray, tail: np.ndarray) -> np.ndarray:
        """Returns log P(tail | head) for any two batches of boxes, which broadcast."""
        return self._pairs(head, tail).numpy()

    def log_volume(self, some: np.ndarray) -> np.ndarray:
        """Returns the logarithm of the soft volume of `(m, 2, dim)` boxes."""
        return self._volume(some).numpy()

    def intersection(self, some: list[np.ndarray]) -> np.ndarray:
        """Returns the box that several `(2, dim)` boxes share."""
        corners = [boxes.unstack(tf.constant(box)) for box in some]
        return np.asarray(boxes.stack(functools.reduce(boxes.intersection, corners)))

    def above(
        self, heads: np.ndarray, tails: range | np.ndarray, least: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields, in blocks, every pair of nodes whose probability is at least `least`, with it.

        Only the pairs whose boxes overlap enough in every dimension are scored. That leaves out
        none that could reach `least`.
        """
        chosen = slice(tails.start, tails.stop) if isinstance(tails, range) else tails
        faces, nodes = self._faces[:, chosen], np.arange(len(self.boxes))[chosen]
        for found in dominated(self._limits(self.boxes[heads], least), faces):
            pairs = np.stack([heads[found[:, 0]], nodes[found[:, 1]]], axis=1)
            probability = self.probability(pairs)
            yield pairs[probability >= least], probability[probability >= least]

    def inside(self, tail: np.ndarray, n_heads: int, least: float) -> tuple[np.ndarray, np.ndarray]:
        """Returns the nodes below `n_heads` that reach `least` in one box, and their scores."""
        if (n_heads, least) not in self._head_limits:
            self._head_limits[n_heads, least] = -self._limits(self.boxes[:n_heads], least)
        (found,) = dominated(-_faces(tail[None]), self._head_limits[n_heads, least])
        probability = np.exp(self.of_boxes(self.boxes[found[:, 1]], tail[None]))
        return found[probability >= least, 1], probability[probability >= least]

    def among(self, heads: np.ndarray, tails: np.ndarray, least: float) -> np.ndarray:
        """Returns the (i, j) at which any boxes `heads[i]` and `tails[j]` reach `least`."""
        limits, faces, found = self._limits(heads, least), _faces(tails), [as_edges([])]
        if len(heads) <= len(tails):  # the search is quickest from the smaller side
            blocks = dominated(limits, faces)
        else:
            blocks = (block[:, ::-1] for block in dominated(-faces, -limits))
        for pairs in blocks:
            log_p = self.of_boxes(heads[pairs[:, 0]], tails[pairs[:, 1]])
            found.append(pairs[np.exp(log_p) >= least])
        return np.concatenate(found)

    @functools.cached_property
    def _faces(self) -> np.ndarray:
        return _faces(self.boxes)

    def _limits(self, heads: np.ndarray, least: float) -> np.ndarray:
        """Returns the most that a tail's `_faces` can be, if a head is to reach `least` in it."""
        lower, upper = heads[:, 0], heads[:, 1]
        overlap = self._overlap(heads, least * SLACK).numpy()
        overlap = overlap - 4 * np.spacing(np.maximum(np.abs(lower), np.abs(upper)))
        return _faces(np.stack([upper - overlap, lower + overlap], axis=1))


def _faces(some: np.ndarray) -> np.ndarray:
    """Returns `(2 * dim, m)` numbers, each of which falls as one face of a box moves outward."""
    signed = some * np.array([[1], [-1]], dtype=some.dtype)
    return np.ascontiguousarray(signed.transpose(2, 1, 0)).reshape(2 * some.shape[2], len(some))
