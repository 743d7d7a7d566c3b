"""`SoftIntersection`."""

import keras

from box_keras.geometry import boxes
from box_keras.geometry.numerics import Tensor
from box_keras.layers.base import BoxLayer, Shape


@keras.saving.register_keras_serializable("box_keras")
class SoftIntersection(BoxLayer):
    """Intersects a list of two boxes `(..., 2, dim)`, whose leading axes broadcast.

    Where the boxes do not meet, the result has a negative side. `LogVolume` softens it into a
    small volume that still has a gradient.

    >>> a, b = keras.ops.array([[[0.0], [2.0]]]), keras.ops.array([[[1.0], [3.0]]])
    >>> keras.ops.convert_to_numpy(SoftIntersection()([a, b])).tolist()
    [[[1.0], [2.0]]]
    """

    beta = 0.0  # read by `LogVolume`, which must match it

    def build(self, input_shape: list[Shape]) -> None:
        self._check_pair(input_shape)

    def call(self, inputs: list[Tensor]) -> Tensor:
        first, second = map(boxes.unstack, inputs)
        return boxes.stack(boxes.intersection(first, second))

    def compute_output_shape(self, input_shape: list[Shape]) -> Shape:
        return self._check_pair(input_shape)
