"""`BoxLinks`."""

import math
from typing import Any, ClassVar

import keras
from keras import ops

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.geometry import links
from box_keras.geometry.numerics import Tensor
from box_keras.geometry.tracing import full_precision
from box_keras.layers.base import Shape, VersionedLayer
from box_keras.layers.ids import RELATION, IdRange

_NEVER = -1e9  # a logit that is finite, so that a loss is too


@keras.saving.register_keras_serializable("box_keras")
class BoxLinks(VersionedLayer):
    """Turns questions `(B, 2)` into a logit for each entity as the answer, `(B, n_entities)`.

    A question is an entity's id and a code: `2 * r` asks for its tails under relation `r`, and
    `2 * r + 1` for its heads. Each entity is a cube. The question moves its entity's cube, and an
    answer's logit grows with their overlap. Train the layer with Keras's
    `SparseCategoricalCrossentropy(from_logits=True)`, or by `fit_links`.

    >>> tuple(BoxLinks(5, n_relations=2)(ops.array([[0, 3]])).shape)
    (1, 5)

    Args:
        dim: All the numbers of an entity: its cube's centre, and its size.
        seed: Of the first weights.
        excludes_self: The entity that is asked about is never its own answer. `fit_links` does not
            train that logit, so it is replaced by a very low one.
    """

    format_version = 2
    _FORMAT_1: ClassVar = {"excludes_self": False}

    def __init__(
        self,
        n_entities: int,
        n_relations: int,
        dim: int = 32,
        seed: int | None = None,
        excludes_self: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.n_entities = checks.whole("n_entities", n_entities, most=2**31 - 1)
        self.n_relations = checks.whole("n_relations", n_relations)
        self.dim, self.seed = checks.whole("dim", dim, least=2), seed
        self.excludes_self = bool(excludes_self)
        self._entities, self._codes = IdRange(n_entities), IdRange(2 * n_relations, RELATION)
        start = keras.initializers.RandomNormal(stddev=1e-3, seed=seed)
        self.table = self.add_weight((n_entities, dim), start, name="table")
        self.maps = self.add_weight((2 * n_relations, 3, dim - 1), self._turns, name="maps")
        self.built = True

    def call(self, questions: Tensor, training: bool | None = None) -> Tensor:
        self.compute_output_shape(questions.shape)
        given, is_entity = self._entities.checked(questions[:, 0], training)
        code, is_code = self._codes.checked(questions[:, 1], training)
        table = ops.convert_to_tensor(self.table)
        cubes = links.moved(ops.take(table, given, axis=0), ops.take(self.maps, code, axis=0))
        with full_precision():
            logits = links.overlaps(cubes, table)
        if self.excludes_self:
            logits = ops.where(given[:, None] == ops.arange(self.n_entities), _NEVER, logits)
        return ops.where((is_entity & is_code)[:, None], logits, float("nan"))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        if tuple(input_shape[1:]) != (2,):
            raise InputError(
                f"{type(self).__name__} takes an entity's id and a question's code, of shape "
                f"(batch, 2). Received: {tuple(input_shape)}"
            )
        return input_shape[0], self.n_entities

    def get_config(self) -> dict[str, Any]:
        names = "n_entities", "n_relations", "dim", "seed", "excludes_self"
        return super().get_config() | {name: getattr(self, name) for name in names}

    def _turns(self, shape: tuple[int, ...], dtype: Any = None) -> Tensor:
        """A random rotation for each relation's tails, and the opposite one for its heads."""
        size = self.n_relations, shape[-1]
        angles = keras.random.uniform(size, 0, 2 * math.pi, dtype=dtype, seed=self.seed)
        angles = angles - ops.flip(angles, axis=-1)
        angles = ops.reshape(ops.stack([angles, -angles], axis=1), (-1, shape[-1]))
        return ops.stack([ops.cos(angles), ops.sin(angles), ops.zeros_like(angles)], axis=1)
