"""`SetProbability`."""

from typing import Any

import keras
from keras import ops

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.geometry import measure
from box_keras.geometry.numerics import Tensor
from box_keras.geometry.tracing import full_precision
from box_keras.layers.base import Shape, VersionedLayer
from box_keras.layers.ids import IdRange

PADDING = -1


@keras.saving.register_keras_serializable("box_keras")
class SetProbability(VersionedLayer):
    """Turns ids `(B, length)`, padded with -1, into log P that a set has them all, `(B, 1)`.

    A *universe* is a cloud of weighted points, in which each entity has a box. A set is a random
    point of a random universe, and has the entities whose boxes it falls in.

    Two arguments of the call add negations. `without` gives ids that the set must lack, and with
    `exact=True` it must lack all others. To train the layer, give it whole sets with `exact=True`,
    and give `BoxLoss` labels of 1.

    >>> layer, tea, milk = SetProbability(3, dim=2), ops.array([[0]]), ops.array([[1]])
    >>> parts = ops.exp(layer(ops.array([[0, 1]]))) + ops.exp(layer(tea, without=milk))
    >>> bool(ops.isclose(parts, ops.exp(layer(tea)))[0, 0])
    True

    Args:
        n_points: In each universe. More points can tell more kinds of set apart.
    """

    def __init__(
        self,
        n_entities: int,
        dim: int = 8,
        n_points: int = 128,
        n_universes: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.n_entities = checks.whole("n_entities", n_entities, most=2**31 - 1)
        self.dim, self.n_points = checks.whole("dim", dim), checks.whole("n_points", n_points)
        self.n_universes = checks.whole("n_universes", n_universes)
        self._ids = IdRange(self.n_entities)
        shape = n_entities, n_universes, 2, dim
        self.table = self.add_weight(shape, _around_the_origin, name="table")
        start = keras.initializers.RandomNormal(stddev=1.0)
        self.points = self.add_weight((n_universes, n_points, dim), start, name="points")
        self.log_masses = self.add_weight((n_universes, n_points), "zeros", name="log_masses")
        self.built = True

    def call(
        self,
        ids: Tensor,
        without: Tensor = None,
        exact: bool = False,
        training: bool | None = None,
    ) -> Tensor:
        self.compute_output_shape(ids.shape)
        with full_precision():
            log_in = measure.log_inside(*map(ops.convert_to_tensor, (self.table, self.points)))
        if exact:
            at_points = measure.log_exactly(log_in, lambda rows: self._sum(rows, ids, training))
        else:
            at_points = self._sum(log_in, ids, training)
        if without is not None and not exact:
            at_points += self._sum(measure.log_outside(log_in), without, training)
        is_bad = ops.isnan(at_points)  # such a set is scored without its NaN, for finite gradients
        log_masses = ops.convert_to_tensor(self.log_masses)
        log_p = measure.log_volume(ops.where(is_bad, 0.0, at_points), log_masses)
        log_p = ops.where(ops.any(is_bad, axis=-1), float("nan"), log_p)
        if without is not None:
            both = ops.equal(ids[:, :, None], without[:, None]) & (ids[:, :, None] != PADDING)
            log_p = ops.where(ops.any(both, axis=(1, 2)), float("-inf"), log_p)
        return log_p[:, None]

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        if len(input_shape) != 2:
            raise InputError(
                f"{type(self).__name__} takes ids of shape (batch, length), padded with -1. "
                f"Received: {tuple(input_shape)}"
            )
        return input_shape[0], 1

    def get_config(self) -> dict[str, Any]:
        sizes = "n_entities", "dim", "n_points", "n_universes"
        return super().get_config() | {name: getattr(self, name) for name in sizes}

    def _sum(self, rows: Tensor, ids: Tensor, training: bool | None) -> Tensor:
        """Adds up each set's rows, a repeated one once. An id out of range gives NaN."""
        ids = ops.sort(ids, axis=-1)
        before = ops.pad(ids, ((0, 0), (1, 0)), constant_values=PADDING)[:, :-1]
        is_new = (ids != PADDING) & (ids != before)
        found, valid = self._ids.checked(ops.where(is_new, ids, ops.zeros_like(ids)), training)
        shares = ops.cast(is_new, self.compute_dtype)[..., None]
        sums = ops.sum(ops.take(rows, found, axis=0) * shares, axis=1)
        return ops.where(ops.all(valid, axis=1)[:, None], sums, float("nan"))


def _around_the_origin(shape: tuple[int, ...], dtype: Any = None) -> Tensor:
    """Cubes that each hold about a tenth of the mass."""
    half_side = ops.log(ops.cast(shape[-1], dtype))
    sides = ops.stack([-half_side, half_side])[:, None]
    return sides + keras.random.normal(shape, stddev=0.1, dtype=dtype)
