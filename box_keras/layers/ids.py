"""Integer ids as layer inputs: an id out of range must never select another row."""

import keras
from keras import ops

from box_keras.errors import InputError
from box_keras.geometry.numerics import Tensor


def checked_ids(ids: Tensor, count: int, what: str) -> tuple[Tensor, Tensor]:
    """Returns the ids as int32, with 0 in place of each bad one, and a mask of the good ones.

    Compiled code cannot raise (XLA drops assertions), so there the caller must use the mask.

    Raises:
        InputError: In eager mode, an id is not a whole number from 0 to `count - 1`.
    """
    ids = ops.convert_to_tensor(ids)
    narrow = ops.cast(ids, "int32")
    # Casting back exposes both fractions and 64-bit values that wrapped around.
    valid = (narrow >= 0) & (narrow < count) & (ops.cast(narrow, ids.dtype) == ids)
    if _has_value(valid) and not ops.all(valid):
        bad = ops.convert_to_numpy(ids)[~ops.convert_to_numpy(valid)]
        raise InputError(
            f"Each {what} must be an integer from 0 to {count - 1}. Received: {bad[0]}"
        )
    return ops.where(valid, narrow, 0), valid


def _has_value(tensor: Tensor) -> bool:
    if keras.backend.backend() == "jax":
        import jax

        return not isinstance(tensor, jax.core.Tracer)
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        return not tf.is_symbolic_tensor(tensor)
    return True
