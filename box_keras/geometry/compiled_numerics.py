"""`exp` and `log1p` as polynomials, and a way to tell XLA what to keep. For `compiled` alone.

On a CPU, XLA fuses a chain of elementwise ops into one loop. Two things slow that loop down: its
own `exp` and `log1p`, which cover cases that cannot occur here, and its habit of computing a value
again in every loop that reads it.

Everything is built on one number from 0 to 1, `e = exp(-|z|)`:

    softplus(z) = max(z, 0) + log1p(e)
    sigmoid(z)  = (1 if z > 0 else e) / (1 + e)      which is the slope of softplus
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla  # the barrier has no name in the public API

from box_keras.geometry.numerics import FLAT_BEYOND

Elementwise = Callable[[tf.Tensor], tf.Tensor]

_EXPONENT_BIAS, _MANTISSA_BITS = 127, 23  # of float32


def stored(x: tf.Tensor) -> tf.Tensor:
    """Returns `x`, which XLA then computes once, into memory. It has no gradient."""
    return xla.optimization_barrier(x)[0]


@tf.custom_gradient
def stored_both_ways(x: tf.Tensor) -> Any:
    """`stored`, for a value that is differentiated. Its gradient is stored too."""
    return stored(x), stored


def _polynomial(function: Any, degree: int, domain: tuple[float, float]) -> Elementwise:
    """Returns a polynomial that is close to `function` all over `domain`."""
    series = np.polynomial.Chebyshev.interpolate(function, degree, domain=domain)
    coefficients = series.convert(kind=np.polynomial.Polynomial).coef.tolist()

    def value(x: tf.Tensor) -> tf.Tensor:
        # a + bx + cx² + dx³ is (a + bx) + (c + dx)x², whose halves need not wait for each other.
        terms = coefficients
        while len(terms) > 1:
            pairs = [low + high * x for low, high in zip(terms[::2], terms[1::2], strict=False)]
            terms, x = pairs + terms[2 * len(pairs) :], x * x
        return terms[0]

    return value


_exp2 = _polynomial(np.exp2, 5, (-0.5, 0.5))

log1p_ratio = _polynomial(lambda e: np.log1p(e) / e, 7, (0, 1))
"""`log1p(e) / e`, to a few parts in ten million. As a ratio, it is as right for the tiniest `e`."""

rough_log1p_ratio = _polynomial(lambda e: np.log1p(e) / e, 5, (0, 1))
"""The same, to a part in 100,000."""


def decay(z: tf.Tensor) -> tf.Tensor:
    """Returns `e = exp(-|z|)`, but never quite 0."""
    # For |z| = 3: exp(-3) = 2**-4.33 = 2**-4 * 2**-0.33. The first factor is a float32 that has
    # only exponent bits, and the second is within the polynomial's domain.
    power = tf.where(tf.abs(z) > FLAT_BEYOND, FLAT_BEYOND, tf.abs(z)) * (-1 / math.log(2))
    whole = tf.floor(power + 0.5)
    bits = tf.bitwise.left_shift(tf.cast(whole, tf.int32) + _EXPONENT_BIAS, _MANTISSA_BITS)
    return stored(_exp2(power - whole) * tf.bitcast(bits, tf.float32))


def softplus(
    x: tf.Tensor, e: tf.Tensor, temperature: Any, ratio: Elementwise = log1p_ratio
) -> tf.Tensor:
    """Returns `t * softplus(x / t)`, given `e = decay(x / t)`, which its slope needs too."""
    return tf.maximum(x, 0.0) + temperature * e * ratio(e)
