"""`BoxEmbedding`."""

from typing import Any

import keras
from keras import ops

from box_keras import checks
from box_keras.errors import InputError
from box_keras.geometry import boxes
from box_keras.geometry.numerics import Tensor
from box_keras.layers.base import BoxLayer, Shape
from box_keras.layers.ids import checked_ids
from box_keras.layers.initializers import UniformBoxes

FORMAT_VERSION = 1
"""What the table's numbers mean in a saved `.keras` file."""


@keras.saving.register_keras_serializable("box_keras")
class BoxEmbedding(BoxLayer):
    """Turns integer ids of any shape `(...)` into boxes `(..., 2, dim)`.

    `[..., 0, :]` is the minimum corner and `[..., 1, :]` the maximum. An id out of range raises
    in eager mode, and gives a box of NaN in compiled code.

    >>> BoxEmbedding(10, dim=3)(ops.array([4, 7])).shape == (2, 2, 3)
    True

    Args:
        n_entities: The number of boxes.
        dim: The number of dimensions. A box takes `2 * dim` weights.
        initializer: Fills the `(n_entities, 2, dim)` table. By default `UniformBoxes()`.
        regularizer: A penalty on the table, such as `VolumeRegularizer`. It counts once, however
            often the layer is called.
    """

    def __init__(
        self,
        n_entities: int,
        dim: int = 5,
        initializer: Any = None,
        regularizer: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.n_entities = checks.whole("n_entities", n_entities, most=2**31 - 1)
        self.dim = checks.whole("dim", dim)
        self.initializer = keras.initializers.get(initializer or UniformBoxes())
        self.regularizer = keras.regularizers.get(regularizer)

    def build(self, input_shape: Shape | None = None) -> None:
        self.table = self.add_weight(
            name="table",
            shape=(self.n_entities, 2, self.dim),
            initializer=self.initializer,
            regularizer=self.regularizer,
        )

    def call(self, ids: Tensor) -> Tensor:
        rows, valid = checked_ids(ids, self.n_entities, "entity id")
        # Under TensorFlow the reshape makes the gradient dense, which sums the rows of a repeated
        # id. Keras's Adam gets the sparse form wrong, and updates the whole table either way.
        table = ops.reshape(self.table, self.table.shape)
        found = _boxes(ops.take(table, rows, axis=0))
        return ops.where(valid[..., None, None], found, float("nan"))

    @property
    def boxes(self) -> Tensor:
        """Every box, shape `(n_entities, 2, dim)`."""
        if not self.built:
            self.build()
        return _boxes(ops.convert_to_tensor(self.table))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape, 2, self.dim)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "format_version": FORMAT_VERSION,
            "n_entities": self.n_entities,
            "dim": self.dim,
            "initializer": keras.initializers.serialize(self.initializer),
            "regularizer": keras.regularizers.serialize(self.regularizer),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "BoxEmbedding":
        config = dict(config)
        version = config.pop("format_version", FORMAT_VERSION)
        if version > FORMAT_VERSION:
            raise InputError(
                f"These boxes have format {version}, and this box-keras reads up to "
                f"{FORMAT_VERSION}. Upgrade box-keras."
            )
        return super().from_config(config)


def _boxes(rows: Tensor) -> Tensor:
    return boxes.stack(boxes.from_weights(boxes.unstack(rows)))
