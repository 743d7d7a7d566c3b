"""Checks that a model has boxes to draw."""

from typing import TYPE_CHECKING

from box_keras.errors import InputError

if TYPE_CHECKING:
    from box_keras.space.boxes import BoxSpace


def boxes_of(space: object) -> "BoxSpace":
    """Returns a `BoxSpace`, and refuses anything else."""
    from box_keras.space.boxes import BoxSpace

    if not isinstance(space, BoxSpace):
        raise InputError(
            "Only a model of boxes can be drawn: a BoxSpace, as `fit` and `load` return. "
            f"A baseline has points, not boxes. Received: {type(space).__name__}"
        )
    return space
