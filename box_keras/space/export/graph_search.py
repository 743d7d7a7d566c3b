"""The search behind the signatures `ancestors` and `descendants`, in plain TensorFlow ops.

It reads the one table of weights, and has no index. A probability is a product of one factor a
dimension, none above 1, so a dimension by itself rules most boxes out. The rest are scored whole.
"""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from box_keras.geometry import boxes, served
from box_keras.layers.derived_embedding import DerivedBoxEmbedding
from box_keras.models import EMBEDDING, SCORE
from box_keras.scoring.scorer import SLACK
from box_keras.space.export.graph_blocks import in_blocks

Found = tuple[tf.Tensor, tf.Tensor, tf.Tensor]
"""The nearest k entities, padded with -1; their probabilities; and the count before the cut."""

_FEW = 256  # candidates; scoring these whole is quicker than another dimension


class GraphSearch:
    """Answers for one entity, given by its number, its relation's slot and its threshold."""

    def __init__(
        self,
        model: keras.Model,
        n_entities: int,
        probability: Callable[[tf.Tensor, tf.Tensor], tf.Tensor],
        k: int,
    ) -> None:
        self._embedding, score = model.get_layer(EMBEDDING), model.get_layer(SCORE)
        self._geometry = score.temperature, score.beta
        self._n_entities, self._probability, self._k = n_entities, probability, k

    def ancestors(self, entity: tf.Tensor, slot: tf.Tensor, least: tf.Tensor) -> Found:
        return self._find(entity, slot * self._n_entities, least, lambda own, other: (own, other))

    def descendants(self, entity: tf.Tensor, slot: tf.Tensor, least: tf.Tensor) -> Found:
        node = slot * self._n_entities + entity
        return self._find(node, tf.constant(0), least, lambda own, other: (other, own))

    def nothing(self) -> Found:
        return tf.fill([self._k], -1), tf.zeros([self._k]), tf.constant(0)

    def _find(self, node: tf.Tensor, first: tf.Tensor, least: tf.Tensor, as_fact: Any) -> Found:
        """Searches the entities' nodes from `first` on. `as_fact` orders a head and a tail."""
        own = boxes.unstack(self._embedding.call(node[None]))
        others = self._candidates(own, first, least, as_fact)
        others = others[others - first != node % self._n_entities]
        probability = self._probability(*as_fact(tf.fill(tf.shape(others), node), others))
        others, probability = others[probability >= least], probability[probability >= least]

        def volume(some: tf.Tensor) -> tf.Tensor:
            corners = boxes.unstack(self._embedding.call(some))
            return boxes.rounded_log_volume(corners, *self._geometry)

        count = tf.size(others)
        volumes = in_blocks(volume, self._embedding.dim, tf.concat([node[None], others], 0))
        distances = tf.abs(volumes[1:] - volumes[0])
        nearest = tf.math.top_k(-distances, tf.minimum(count, self._k)).indices  # ties keep order
        padding = [[0, self._k - tf.size(nearest)]]
        found = tf.pad(tf.gather(others - first, nearest), padding, constant_values=-1)
        probability = tf.pad(tf.gather(probability, nearest), padding)
        return tf.reshape(found, [self._k]), tf.reshape(probability, [self._k]), count

    def _candidates(
        self, own: boxes.Box, first: tf.Tensor, least: tf.Tensor, as_fact: Any
    ) -> tf.Tensor:
        table, dim = self._embedding.table.value, self._embedding.dim

        def intervals(nodes: tf.Tensor, at: tf.Tensor) -> boxes.Box:
            if not isinstance(self._embedding, DerivedBoxEmbedding):
                return served.corners(table, nodes, at)
            stretch, shift, padding = self._embedding.change(first // self._n_entities)
            change = stretch[at], shift[at], padding[at]
            return boxes.transformed(served.corners(table, nodes - first, at), change)

        def narrow(at: tf.Tensor, nodes: tf.Tensor) -> Any:
            def factor(some: tf.Tensor) -> tf.Tensor:
                head, tail = as_fact((own[0][0, at], own[1][0, at]), intervals(some, at))
                return served.factors(head, tail, *self._geometry)

            return at + 1, nodes[~(in_blocks(factor, 1, nodes) < least * SLACK)]

        return tf.while_loop(
            lambda at, nodes: (at < dim) & (tf.size(nodes) > _FEW),
            narrow,
            (0, first + tf.range(self._n_entities)),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None])),
        )[1]
