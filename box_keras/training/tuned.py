"""The box formulas that a training step spends its time on, arranged for XLA.

They give the values and gradients of `geometry.boxes`, to float32's precision, with a polynomial in
place of `log1p`, and one logarithm for five dimensions. Outside XLA each of the polynomial's terms
is a pass over memory, so the layers do not use them. Sides of millions of temperatures overflow.
"""

import math
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from box_keras.geometry.boxes import SIDE_TEMPERATURE, Box, Weights, gumbel_shrink, log_share
from box_keras.geometry.numerics import decayed

_FACTORS = 5  # of a product whose logarithm is taken
_SERIES = np.polynomial.Chebyshev.interpolate(lambda e: np.log1p(e) / e, 8, domain=(0, 1))
_TERMS = _SERIES.convert(kind=np.polynomial.Polynomial).coef.tolist()


def stored(x: tf.Tensor) -> tf.Tensor:
    """Makes XLA compute `x` once, into memory, rather than again inside each loop that reads it."""
    return xla.optimization_barrier(x)[0]


def from_weights(weights: Weights) -> Box:
    return weights[0], _above(weights[0], weights[1], SIDE_TEMPERATURE)


def log_conditional(head: Box, tail: Box, temperature: float, beta: Any) -> tf.Tensor:
    """Returns log P(tail | head), for boxes whose dimensions lie along the first axis."""
    if tf.is_tensor(beta) or beta:
        lower = _above(tail[0], head[0] - tail[0], beta)
        upper = -_above(-tail[1], tail[1] - head[1], beta)
    else:
        lower, upper = tf.maximum(head[0], tail[0]), tf.minimum(head[1], tail[1])
    shared, own = (
        _log_product((sides - gumbel_shrink(beta)) * (1 / temperature))
        for sides in (upper - lower, head[1] - head[0])
    )
    return log_share(shared, own)


def log_volumes(raw_sides: tf.Tensor, temperature: float, beta: float) -> tf.Tensor:
    """Returns the log volume of each row of `(n, dim)` raw sides."""
    n, dim = raw_sides.shape

    @tf.custom_gradient
    def of_flat(raw: tf.Tensor) -> Any:  # a loop along rows this short would not be vectorised
        inner = decayed(raw * (1 / SIDE_TEMPERATURE))
        z = (_softplus(raw, inner, SIDE_TEMPERATURE) - gumbel_shrink(beta)) * (1 / temperature)
        outer = decayed(z)
        scaled = stored(_scaled_softplus(z, outer) if beta else _softplus(z, outer, 1.0))
        rows = tf.reshape(scaled, (n, dim))
        products = [
            stored(tf.reduce_prod(rows[:, at : at + _FACTORS], 1)) for at in range(0, dim, _FACTORS)
        ]
        value = sum(map(tf.math.log, products)) + dim * math.log(temperature)
        if beta:
            value += tf.reduce_sum(tf.reshape(tf.minimum(z, 0.0), (n, dim)), axis=1)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            spread = tf.broadcast_to(stored(upstream * (1 / temperature))[:, None], (n, dim))
            above = stored(tf.reshape(spread, [-1])) * tf.where(raw > 0, 1.0, inner)
            return stored(above / ((1 + inner) * (1 + outer) * scaled))

        return value, gradient

    return of_flat(tf.reshape(raw_sides, [-1]))


def _above(base: tf.Tensor, x: tf.Tensor, temperature: Any) -> tf.Tensor:
    """Returns `base + softplus(x, temperature)`."""

    @tf.custom_gradient
    def of(x: tf.Tensor) -> Any:
        e = decayed(x * (1 / temperature))
        value = stored(_softplus(x, e, temperature))
        return value, lambda upstream: stored(upstream * tf.where(x > 0, 1.0, e) / (1 + e))

    return base + of(x)


@tf.custom_gradient
def _log_product(z: tf.Tensor) -> Any:
    """Returns the logarithm of the product of `softplus(z)` along the first axis."""
    z = stored(z)
    e = decayed(z)
    scaled = stored(_scaled_softplus(z, e))
    factors = tf.unstack(scaled)
    products = (math.prod(factors[at : at + _FACTORS]) for at in range(0, len(factors), _FACTORS))
    value = stored(sum(map(tf.math.log, products)) + sum(tf.unstack(tf.minimum(z, 0.0))))
    return value, lambda upstream: stored(stored(upstream) / ((1 + e) * scaled))


def _softplus(x: tf.Tensor, e: tf.Tensor, temperature: Any) -> tf.Tensor:
    """`e` is `decayed(x / temperature)`."""
    return tf.maximum(x, 0.0) + temperature * e * _log1p_ratio(e)


def _scaled_softplus(z: tf.Tensor, e: tf.Tensor) -> tf.Tensor:
    """Returns `softplus(z) / exp(min(z, 0))`, which is at least log 2, given `decayed(z)`."""
    return tf.maximum(z, 0.0) + tf.where(z > 0, e, 1.0) * _log1p_ratio(e)


def _log1p_ratio(e: tf.Tensor) -> tf.Tensor:
    """Returns `log(1 + e) / e`, for `e` from 0 to 1."""
    value = _TERMS[-1]
    for term in _TERMS[-2::-1]:
        value = value * e + term
    return value
