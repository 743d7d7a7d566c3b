"""Checks that a model has boxes to draw."""

from box_keras.errors import InputError


def geometry_of(space: object) -> tuple[float, float]:
    """Returns the temperature and the beta of a `BoxSpace`, and refuses anything else."""
    from box_keras.models import SCORE
    from box_keras.space import BoxSpace

    if not isinstance(space, BoxSpace):
        raise InputError(
            "Only a model of boxes can be plotted: a BoxSpace, as `fit` and `load` return. "
            f"A baseline has points, not boxes. Received: {type(space).__name__}"
        )
    score = space.model.get_layer(SCORE)
    return score.temperature, score.beta
