"""Scores many pairs of a model's boxes, and finds the pairs that score high."""

import functools
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from box_keras.geometry import boxes
from box_keras.graphs.dominance import dominated
from box_keras.graphs.edges import as_edges
from box_keras.layout.hard_boxes import OUTWARD
from box_keras.models import Anatomy
from box_keras.scoring.blocks import graph_of, grid_in_blocks, pairs_in_blocks
from box_keras.scoring.scorer import Scorer


class _Formulas:
    """The box formulas as graphs, which for a small batch are several times as fast as eager mode.

    They hold no weights, so all models of one dim, temperature and beta share them.
    """

    def __init__(self, dim: int, dtype: str, temperature: float, beta: float) -> None:
        some, scale = tf.TensorSpec([None, 2, dim], dtype), (temperature, beta)

        def pairs(head: tf.Tensor, tail: tf.Tensor) -> tf.Tensor:
            return boxes.log_conditional(boxes.unstack(head), boxes.unstack(tail), *scale)

        def row(head: tf.Tensor, tails: tf.Tensor) -> tf.Tensor:
            return boxes.log_conditional((head[0], head[1]), (tails[0], tails[1]), *scale, 0)

        def volume(box: tf.Tensor) -> tf.Tensor:
            return boxes.rounded_log_volume(boxes.unstack(box), *scale)

        def least_tail(head: tf.Tensor, least: tf.Tensor) -> tf.Tensor:
            return boxes.stack(boxes.least_tail(boxes.unstack(head), least, *scale))

        self.pairs, self.block = graph_of(pairs, some, some), graph_of(pairs, jit_compile=True)
        self.grid, self.volume = grid_in_blocks(row), graph_of(volume, some)
        self.least_tail = graph_of(least_tail, some, tf.TensorSpec([], dtype))


_shared_formulas = functools.lru_cache(maxsize=32)(_Formulas)


class BoxScorer(Scorer):
    """Scores boxes. Its searches score only the pairs that `boxes.least_tail` does not rule out.

    Attributes:
        boxes: Every node's box, shape `(n_nodes, 2, dim)`.
    """

    def __init__(self, anatomy: Anatomy) -> None:
        shape, self.boxes = anatomy.architecture, np.asarray(anatomy.embedding.boxes)
        self._run = _shared_formulas(shape.dim, self.boxes.dtype.name, *shape.scale)
        self._head_limits: dict[tuple[int, float], np.ndarray] = {}

    def log_probability(self, pairs: np.ndarray) -> np.ndarray:
        return pairs_in_blocks(
            pairs, lambda some: self.boxes.take(some.T, axis=0), self._run.pairs, self._run.block
        )

    def grid(self, heads: np.ndarray, tails: range) -> np.ndarray:
        return self._run.grid(self.boxes[heads], self.boxes[tails.start : tails.stop])

    def of_boxes(self, head: np.ndarray, tail: np.ndarray) -> np.ndarray:
        """Returns log P(tail | head) for any two batches of boxes, which broadcast."""
        return self._run.pairs(head, tail).numpy()

    def log_volume(self, some: np.ndarray) -> np.ndarray:
        """Returns the logarithm of the soft volume of `(m, 2, dim)` boxes."""
        return self._run.volume(some).numpy()

    def above(
        self, heads: np.ndarray, tails: range | np.ndarray, least: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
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
        return _faces(self._run.least_tail(heads, least).numpy())


def _faces(some: np.ndarray) -> np.ndarray:
    """Returns `(2 * dim, m)` numbers, each of which falls as one face of a box moves outward."""
    signed = (some * -OUTWARD).transpose(2, 1, 0)
    return np.ascontiguousarray(signed).reshape(2 * some.shape[2], len(some))
