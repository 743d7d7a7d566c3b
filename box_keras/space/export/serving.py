"""The graph that an export serves: names in, answers out."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from box_keras.geometry import boxes, served
from box_keras.geometry.boxes import SLACK
from box_keras.geometry.numerics import forward_only
from box_keras.geometry.served import in_blocks
from box_keras.graphs import joint
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.names import spellings
from box_keras.models import Anatomy
from box_keras.space.export.graph_search import GraphSearch
from box_keras.space.export.signatures import SIGNATURES

Outputs = dict[str, tf.Tensor]


class ServingModule(tf.Module):
    """Owns the one copy of the weights, and the tables from names to numbers.

    Args:
        k: The length of the lists of `ancestors` and `descendants`.
    """

    def __init__(
        self, anatomy: Anatomy, hierarchy: Hierarchy, thresholds: dict[str, float], k: int
    ) -> None:
        super().__init__()
        # These two attributes name the stored variables. Bound methods are not tracked, so nothing
        # else of the Keras model is stored.
        self.table = anatomy.table.value
        self.score = {name: weight.value for name, weight in anatomy.small_weights.items()}
        self._embed, self._log_probability = anatomy.embedding.call, anatomy.log_probability
        self._shape = anatomy.architecture
        entities = _numbered(hierarchy.names, hierarchy.index.table)
        slots = _numbered(hierarchy.relations, {})
        self._names = tf.constant(list(entities))
        self._entities = _lookup(self._names, entities.values())
        self._slots = _lookup(list(slots), slots.values())
        self._thresholds = tuple(thresholds[name] for name in hierarchy.relations)
        self._search, self._k = GraphSearch(anatomy, self._probability, k), k

    def signatures(self) -> dict[str, Any]:
        methods: dict[str, Callable[..., Outputs]] = {"serving_default": self._facts}
        if self._shape.has_boxes:
            methods["ancestors"] = functools.partial(self._lists, self._search.ancestors)
            methods["descendants"] = functools.partial(self._lists, self._search.descendants)
            methods["boxes"] = self._boxes
        with forward_only():
            return {name: _signature(name, method) for name, method in methods.items()}

    def _facts(self, head: tf.Tensor, relation: tf.Tensor, tail: tf.Tensor) -> Outputs:
        known, (head, slot, tail) = _known(
            self._entities[head], self._slots[relation], self._entities[tail]
        )
        shape, least = self._shape, self._threshold(slot)
        tail = joint.node(slot, tail, shape.n_entities)
        if shape.has_boxes and not shape.is_derived and not shape.beta:
            probability = self._quick_probability(head, tail, least)
        else:
            probability = self._probability(head, tail)
        probability = tf.where(known, probability, 0.0)
        return {"probability": probability, "holds": known & (probability >= least), "known": known}

    def _lists(self, find: Any, entity: tf.Tensor, relation: tf.Tensor) -> Outputs:
        known, (entity, slot) = _known(self._entities[entity], self._slots[relation])
        found, probability, count = tf.map_fn(
            lambda row: tf.cond(row[0], lambda: find(*row[1:]), self._search.nothing),
            (known, entity, slot, self._threshold(slot)),
            fn_output_signature=(tf.int32, tf.float32, tf.int32),
            parallel_iterations=4,
        )
        found, probability = (tf.reshape(some, [-1, self._k]) for some in (found, probability))
        names = tf.where(found >= 0, tf.gather(self._names, tf.maximum(found, 0)), "")
        return {"names": names, "probability": probability, "count": count, "known": known}

    def _boxes(self, entity: tf.Tensor) -> Outputs:
        known, (entity,) = _known(self._entities[entity])
        found = tf.cast(tf.where(known[:, None, None], self._embed(entity), 0.0), tf.float32)
        lower, upper = boxes.unstack(found)
        return {"min": lower, "max": upper, "known": known}

    def _probability(self, heads: tf.Tensor, tails: tf.Tensor) -> tf.Tensor:
        log_p = in_blocks(
            lambda *ends: self._log_probability(*ends)[:, 0], self._shape.dim, heads, tails
        )
        return tf.where(heads == tails, 1.0, tf.exp(log_p))

    def _quick_probability(self, heads: tf.Tensor, tails: tf.Tensor, least: tf.Tensor) -> tf.Tensor:
        """Where rounding could decide whether a fact holds, the model's layers have the say."""

        def block(*ends: tf.Tensor) -> tf.Tensor:
            head, tail = (served.from_weights(served.rows(self.table, nodes)) for nodes in ends)
            return served.conditional(head, tail, self._shape.temperature)

        rough = in_blocks(block, self._shape.dim, heads, tails)
        close = tf.where((rough > least * SLACK) & (rough < tf.minimum(least / SLACK, 1.0)))
        exact = self._probability(tf.gather_nd(heads, close), tf.gather_nd(tails, close))
        return tf.tensor_scatter_nd_update(rough, close, exact)

    def _threshold(self, slot: tf.Tensor) -> tf.Tensor:
        return tf.gather(tf.constant(self._thresholds, tf.float32), slot)


def _numbered(names: Sequence[str], aliases: dict[str, int]) -> dict[str, int]:
    """Returns every text that stands for a name, and its number. The names come first, in order."""
    table = dict(zip(names, range(len(names)), strict=True)) | aliases
    for text in [text for text in table if not text.isascii()]:
        for spelling in spellings(text):
            table.setdefault(spelling, table[text])
    return table


def _lookup(keys: Any, numbers: Any) -> tf.lookup.StaticHashTable:
    pairs = tf.lookup.KeyValueTensorInitializer(keys, list(numbers), tf.string, tf.int32)
    return tf.lookup.StaticHashTable(pairs, default_value=-1)


def _known(*numbers: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """Marks the rows in which every name was found, and gives the others 0 as a stand-in."""
    known = functools.reduce(tf.logical_and, [column >= 0 for column in numbers])
    return known, [tf.maximum(column, 0) for column in numbers]


def _signature(name: str, method: Callable[..., Outputs]) -> Any:
    inputs, most = SIGNATURES[name]

    def checked(*columns: tf.Tensor) -> Outputs:
        # An input of length 1 would otherwise broadcast silently.
        lengths, ranks = tf.stack(list(map(tf.size, columns))), list(map(_rank, columns))
        listed = ", ".join(inputs)
        rules = {
            f"{listed}: each must be a flat list. Received ranks:": (ranks, tf.equal(ranks, 1)),
            f"{listed} must have the same length. Received:": (lengths, lengths == lengths[0]),
            f"{name} takes at most {most} rows. Split the batch of": (lengths[0], lengths <= most),
        }
        asserts = [
            tf.debugging.Assert(tf.reduce_all(holds), [rule, received])
            for rule, (received, holds) in rules.items()
        ]
        with tf.control_dependencies(asserts):
            columns = tuple(map(tf.identity, columns))
        return method(*columns)

    specs = [tf.TensorSpec([None], tf.string, name=one) for one in inputs]
    return tf.function(checked, input_signature=specs, autograph=False).get_concrete_function()


def _rank(column: tf.Tensor) -> tf.Tensor:
    """`tf.rank` would trust the signature, which a session does not enforce."""
    return tf.raw_ops.Rank(input=column)
