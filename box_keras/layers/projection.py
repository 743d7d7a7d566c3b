"""`BoxProjection`."""

from typing import Any

import keras
from keras import ops

from box_keras import checks
from box_keras.geometry import boxes
from box_keras.geometry.numerics import Tensor
from box_keras.layers.base import Shape, VersionedLayer


@keras.saving.register_keras_serializable("box_keras")
class BoxProjection(VersionedLayer):
    """Turns any features `(..., n)` into a box `(..., 2, dim)`.

    The box's centre and its raw sides are each a linear function of the features.

    >>> BoxProjection(dim=3)(ops.ones((5, 384))).shape == (5, 2, 3)
    True

    Args:
        dim: The number of dimensions.
        regularizer: A penalty on the kernel, such as `keras.regularizers.L2`.
    """

    def __init__(self, dim: int, regularizer: Any = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dim, self.regularizer = checks.whole("dim", dim), keras.regularizers.get(regularizer)

    def build(self, input_shape: Shape) -> None:
        shape = input_shape[-1], 2 * self.dim
        self.kernel = self.add_weight(name="kernel", shape=shape, regularizer=self.regularizer)
        self.bias = self.add_weight(name="bias", shape=shape[1:], initializer="zeros")

    def call(self, features: Tensor) -> Tensor:
        linear = ops.matmul(ops.cast(features, self.compute_dtype), self.kernel) + self.bias
        centre, raw_sides = ops.split(linear, 2, axis=-1)
        half = boxes.positive_sides(raw_sides) / 2
        return boxes.stack((centre - half, centre + half))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], 2, self.dim)

    def get_config(self) -> dict[str, Any]:
        regularizer = keras.regularizers.serialize(self.regularizer)
        return {**super().get_config(), "dim": self.dim, "regularizer": regularizer}
