"""The base of every box layer."""

from typing import Any, Self

import keras

from box_keras import checks
from box_keras.errors import InputError

Shape = tuple[int | None, ...]

FORMAT_VERSION = 1
"""What the layers' weights mean in a saved `.keras` file."""


class BoxLayer(keras.layers.Layer):
    """A layer that computes in float32 even under a mixed-precision policy. Abstract.

    A small box far from the origin loses its sides in 16 bits. Pass `dtype="float64"` for more.
    """

    def __init__(self, dtype: Any = None, **kwargs: Any) -> None:
        wide = keras.dtype_policies.get(dtype).variable_dtype == "float64"
        super().__init__(dtype="float64" if wide else "float32", **kwargs)

    def _check_box(self, shape: Shape) -> None:
        if len(shape) < 2 or shape[-2] != 2:
            raise InputError(
                f"{type(self).__name__} takes boxes of shape (..., 2, dim). Received: {shape}"
            )

    def _check_pair(self, shapes: Any) -> Shape:
        """Checks for a list of two boxes, and returns the shape to which they broadcast."""
        if len(shapes) != 2 or not all(isinstance(shape, tuple | list) for shape in shapes):
            raise InputError(
                f"{type(self).__name__} takes a list of two boxes. Received shapes: {shapes}"
            )
        for shape in shapes:
            self._check_box(shape)
        if shapes[0][-1] != shapes[1][-1]:
            raise InputError(f"The two boxes must have the same dim. Received shapes: {shapes}")
        first, second = (keras.KerasTensor(shape) for shape in shapes)
        return keras.ops.maximum(first, second).shape


class VersionedLayer(BoxLayer):
    """A layer with weights, whose config says in which format they are. Abstract."""

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "format_version": FORMAT_VERSION}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        config = dict(config)
        version = config.pop("format_version", FORMAT_VERSION)
        checks.stored_format(f"This {cls.__name__}", version, FORMAT_VERSION)
        return super().from_config(config)
