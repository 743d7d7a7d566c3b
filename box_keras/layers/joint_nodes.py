"""`JointNodes`."""

from typing import Any

import keras
from keras import ops

from box_keras import checks
from box_keras.geometry.numerics import Tensor
from box_keras.graphs import joint
from box_keras.layers.base import BoxLayer
from box_keras.layers.ids import checked_ids


@keras.saving.register_keras_serializable("box_keras")
class JointNodes(BoxLayer):
    """Turns `[head, relation, tail]` ids into the two rows of a joint table that they pick.

    The table has `n_relations * n_entities` rows, and `box_keras.graphs.joint` lists the relation
    codes. An id out of range raises in eager mode. In compiled code it gives row -1, which
    `BoxEmbedding` turns into NaN.

    >>> rows = JointNodes(10)([ops.array([3]), ops.array([1]), ops.array([4])])
    >>> [int(row[0]) for row in rows]
    [3, 14]
    """

    def __init__(self, n_entities: int, n_relations: int = 2, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.n_entities = checks.whole("n_entities", n_entities)
        self.n_relations = checks.whole("n_relations", n_relations)

    def call(self, inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
        head, code, tail = inputs
        code, code_valid = checked_ids(code, joint.code_count(self.n_relations), "relation code")

        def row(ids: Tensor, slot: Tensor) -> Tensor:
            entity, valid = checked_ids(ids, self.n_entities, "entity id")
            return ops.where(valid & code_valid, joint.node(slot, entity, self.n_entities), -1)

        head_slot, tail_slot = joint.code_slots(code)
        return row(head, head_slot), row(tail, tail_slot)

    def compute_output_spec(self, inputs: list[keras.KerasTensor]) -> tuple[Tensor, Tensor]:
        head, _, tail = inputs
        return keras.KerasTensor(head.shape, "int32"), keras.KerasTensor(tail.shape, "int32")

    def get_config(self) -> dict[str, Any]:
        own = {"n_entities": self.n_entities, "n_relations": self.n_relations}
        return {**super().get_config(), **own}
