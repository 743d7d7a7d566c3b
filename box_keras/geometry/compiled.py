"""The box formulas that a training step spends its time on, arranged for XLA.

They give the values and gradients of `geometry.boxes`, to a few parts in ten million, with
polynomials for `exp` and `log1p`, and one logarithm for five dimensions. Outside XLA each term is a
pass over memory, so the layers do not use them. Sides of millions of temperatures overflow.
"""

import math
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from box_keras.geometry.boxes import SIDE_TEMPERATURE, Box, Weights, gumbel_shrink, log_share
from box_keras.geometry.numerics import FLAT_BEYOND

_FACTORS = 5  # of a product whose logarithm is taken


def stored(x: tf.Tensor) -> tf.Tensor:
    """Makes XLA compute `x` once, into memory, rather than again inside each loop that reads it."""
    return xla.optimization_barrier(x)[0]


@tf.custom_gradient
def stored_both_ways(x: tf.Tensor) -> Any:
    """`stored`, for a value that is differentiated. Its gradient is stored too."""
    return stored(x), stored


def from_weights(weights: Weights) -> Box:
    return weights[0], weights[0] + _positive_sides(weights[1])


def log_conditional(head: Box, tail: Box, temperature: float, beta: Any) -> tf.Tensor:
    """Returns log P(tail | head), for boxes whose dimensions lie along the first axis."""
    shared = intersection(head, tail, beta)
    return log_share(log_size(shared, temperature, beta), log_size(head, temperature, beta))


def intersection(a: Box, b: Box, beta: Any) -> Box:
    if tf.is_tensor(beta) or beta:
        return _smooth_maximum(a[0], b[0], beta), -_smooth_maximum(-a[1], -b[1], beta)
    return tf.maximum(a[0], b[0]), tf.minimum(a[1], b[1])


def log_size(box: Box, temperature: float, beta: Any) -> tf.Tensor:
    """Returns the log volume with sides counted in temperatures, which cancels in a ratio."""
    return _log_product((box[1] - box[0] - gumbel_shrink(beta)) * (1 / temperature))


def side_products(raw_sides: tf.Tensor, temperature: float, beta: float) -> tf.Tensor:
    """Turns `(n, dim)` raw sides into `(n, k)` factors of each volume. Up to dim 5, k is 1.

    They serve the regulariser, for which each side need only be right to a part in 100,000.
    """
    n, dim = raw_sides.shape
    size = max(count for count in range(1, _FACTORS + 1) if dim % count == 0)

    @tf.custom_gradient
    def of_flat(raw: tf.Tensor) -> Any:  # a loop along rows this short would not be vectorised
        inner = _decayed(raw * (1 / SIDE_TEMPERATURE))
        side = _softplus(raw, inner, SIDE_TEMPERATURE, _rough_log1p_ratio)
        z = (side - gumbel_shrink(beta)) * (1 / temperature)
        outer = _decayed(z)
        soft = stored(_softplus(z, outer, 1.0, _rough_log1p_ratio))
        products = stored(tf.reduce_prod(tf.reshape(soft, (-1, size)), 1) * temperature**size)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            each = (upstream * products * (1 / temperature))[:, None]
            above = stored(tf.reshape(tf.broadcast_to(each, (n * dim // size, size)), [-1]))
            above *= tf.where(raw > 0, 1.0, inner) * (tf.where(z > 0, 1.0, outer) if beta else 1.0)
            return stored(above / ((1 + inner) * (1 + outer) * soft))

        return products, gradient

    return tf.reshape(of_flat(tf.reshape(raw_sides, [-1])), (n, -1))


def _smooth_maximum(a: tf.Tensor, b: tf.Tensor, temperature: Any) -> tf.Tensor:
    """As `b + softplus(a - b)` it would round away the smaller one's gradient."""

    @tf.custom_gradient
    def excess(x: tf.Tensor) -> Any:
        e = _decayed(x * (1 / temperature))
        value = stored(temperature * e * _log1p_ratio(e))
        return value, lambda upstream: stored(upstream * tf.where(x > 0, -e, e) / (1 + e))

    return tf.where(a > b, a, b) + excess(a - b)


@tf.custom_gradient
def _positive_sides(raw: tf.Tensor) -> Any:
    e = _decayed(raw * (1 / SIDE_TEMPERATURE))
    value = stored(_softplus(raw, e, SIDE_TEMPERATURE, _log1p_ratio))
    return value, lambda upstream: stored(upstream * tf.where(raw > 0, 1.0, e) / (1 + e))


@tf.custom_gradient
def _log_product(z: tf.Tensor) -> Any:
    """Returns the logarithm of the product of `softplus(z)` along the first axis."""
    z = stored(z)
    e = _decayed(z)
    scaled = stored(_scaled_softplus(z, e))
    factors = tf.unstack(scaled)
    products = (math.prod(factors[at : at + _FACTORS]) for at in range(0, len(factors), _FACTORS))
    value = stored(sum(map(tf.math.log, products)) + sum(tf.unstack(tf.minimum(z, 0.0))))
    return value, lambda upstream: stored(stored(upstream) / ((1 + e) * scaled))


def _softplus(x: tf.Tensor, e: tf.Tensor, temperature: Any, log1p_ratio: Any) -> tf.Tensor:
    """`e` is `_decayed(x / temperature)`."""
    return tf.maximum(x, 0.0) + temperature * e * log1p_ratio(e)


def _scaled_softplus(z: tf.Tensor, e: tf.Tensor) -> tf.Tensor:
    """Returns `softplus(z) / exp(min(z, 0))`, which is at least log 2, given `_decayed(z)`."""
    return tf.maximum(z, 0.0) + tf.where(z > 0, e, 1.0) * _log1p_ratio(e)


def _decayed(z: tf.Tensor) -> tf.Tensor:
    """Returns `exp(-|z|)`, but never quite 0."""
    power = tf.where(tf.abs(z) > FLAT_BEYOND, FLAT_BEYOND, tf.abs(z)) * (-1 / math.log(2))
    whole = tf.floor(power + 0.5)
    exponent = tf.bitwise.left_shift(tf.cast(whole, tf.int32) + 127, 23)
    return stored(_exp2(power - whole) * tf.bitcast(exponent, tf.float32))


def _polynomial(function: Any, degree: int, domain: tuple[float, float]) -> Any:
    """Approximates a function. Terms are joined in pairs (Estrin), so few wait for each other."""
    series = np.polynomial.Chebyshev.interpolate(function, degree, domain=domain)
    coefficients = series.convert(kind=np.polynomial.Polynomial).coef.tolist()

    def value(x: tf.Tensor) -> tf.Tensor:
        terms = coefficients
        while len(terms) > 1:
            pairs = [low + high * x for low, high in zip(terms[::2], terms[1::2], strict=False)]
            terms, x = pairs + terms[2 * len(pairs) :], x * x
        return terms[0]

    return value


_exp2 = _polynomial(np.exp2, 5, (-0.5, 0.5))
_log1p_ratio, _rough_log1p_ratio = (
    _polynomial(lambda e: np.log1p(e) / e, degree, (0, 1)) for degree in (7, 5)
)
