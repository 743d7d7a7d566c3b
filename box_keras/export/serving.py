"""The graph that an export serves: names in, answers out, through the model's own layers."""

from typing import Any

import keras
import tensorflow as tf

from box_keras.baselines.energy import EnergyScore
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.models import SCORE, table_layer

Outputs = dict[str, tf.Tensor]


class ServingModule(tf.Module):
    """Owns the one copy of the weights, and the tables from names to numbers."""

    def __init__(
        self, model: keras.Model, hierarchy: Hierarchy, thresholds: dict[str, float]
    ) -> None:
        super().__init__()
        embedding, score = table_layer(model), model.get_layer(SCORE)
        self.table = embedding.table.value
        self.score = {weight.name: weight.value for weight in score.weights}
        self._takes_relation = isinstance(score, EnergyScore)
        # Bound methods are not tracked, so nothing else of the Keras model is stored.
        self._embed, self._score = embedding.call, score.call
        self._entities = _lookup(hierarchy.index.table)
        self._slots = _lookup({name: slot for slot, name in enumerate(hierarchy.relations)})
        self._thresholds = tuple(thresholds[name] for name in hierarchy.relations)
        self._n_entities = hierarchy.n_entities

    def signatures(self) -> dict[str, Any]:
        return {"serving_default": _signature(self._facts, "head", "relation", "tail")}

    def _facts(self, head: tf.Tensor, relation: tf.Tensor, tail: tf.Tensor) -> Outputs:
        with tf.control_dependencies([_same_length(head=head, relation=relation, tail=tail)]):
            ids = tf.stack([self._entities[head], self._slots[relation], self._entities[tail]])
        known = tf.reduce_all(ids >= 0, axis=0)
        head_node, slot, tail_entity = tf.unstack(tf.maximum(ids, 0), num=3)
        tail_node = slot * self._n_entities + tail_entity
        # A model with a vector for each relation has one row for all the nodes of an entity.
        ends = [self._embed(head_node), self._embed(tail_node % self.table.shape[0])]
        log_p = self._score([*ends, slot] if self._takes_relation else ends)[:, 0]
        probability = tf.where(known, tf.where(head_node == tail_node, 1.0, tf.exp(log_p)), 0.0)
        holds = known & (probability >= tf.gather(tf.constant(self._thresholds, tf.float32), slot))
        return {"probability": probability, "holds": holds, "known": known}


def _lookup(numbers: dict[str, int]) -> tf.lookup.StaticHashTable:
    pairs = tf.lookup.KeyValueTensorInitializer(
        list(numbers), list(numbers.values()), tf.string, tf.int32
    )
    return tf.lookup.StaticHashTable(pairs, default_value=-1)


def _signature(method: Any, *inputs: str) -> Any:
    specs = [tf.TensorSpec([None], tf.string, name=name) for name in inputs]
    return tf.function(method, input_signature=specs, autograph=False).get_concrete_function()


def _same_length(**inputs: tf.Tensor) -> tf.Operation:
    """An input of length 1 would otherwise broadcast silently."""
    lengths = tf.stack([tf.size(values) for values in inputs.values()])
    message = f"{', '.join(inputs)} must have the same length. Received lengths:"
    return tf.debugging.Assert(tf.reduce_all(lengths == lengths[0]), [message, lengths])
