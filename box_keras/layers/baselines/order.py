"""`OrderScore`."""

import keras

from box_keras.geometry import vectors
from box_keras.geometry.numerics import Tensor
from box_keras.layers.baselines.energy import EnergyScore


@keras.saving.register_keras_serializable("box_keras")
class OrderScore(EnergyScore):
    """Order embeddings (Vendrov et al. 2016): a head exceeds its tail in every coordinate."""

    def energy(self, head: Tensor, tail: Tensor, relation: Tensor, axis: int = -1) -> Tensor:
        return vectors.order_violation(head, tail, axis)

    def constraint(self) -> keras.constraints.Constraint:
        return keras.constraints.NonNeg()
