"""Scalar functions whose values and gradients stay finite and accurate in float32.

Each branch of a `where` is computed on inputs that are safe for it: an infinity in the branch
that is not taken would still make the gradient NaN. NaN inputs give NaN.
"""

import math
from typing import Any

from keras import ops

Tensor = Any

_LINEAR_BELOW = -15.0  # from here down, log(softplus(z)) equals z to float32's precision
_EXP_CAP = 30.0  # e**30 can be summed over any table, and squared by Adam, without overflow


def maximum(a: Tensor, b: Tensor) -> Tensor:
    """Returns the larger, or NaN if either is. XLA's own `maximum` may drop a NaN."""
    return ops.where((a >= b) | ops.isnan(a), a, b)


def softplus(x: Tensor, temperature: float) -> Tensor:
    """Returns `t * log(1 + exp(x / t))`, which is exactly `x` once `x` is far above `t`."""
    return smooth_maximum(x, 0.0, temperature)


def smooth_maximum(a: Tensor, b: Tensor, temperature: float) -> Tensor:
    """Returns `t * log(exp(a / t) + exp(b / t))`."""
    # `where` gives the right gradient at a tie, which `maximum` and `abs` do not.
    a_wins = a > b
    larger, gap = ops.where(a_wins, a, b), ops.where(a_wins, b - a, a - b)
    return larger + temperature * ops.log1p(ops.exp(gap * (1 / temperature)))


def inverse_softplus(y: Tensor, temperature: float) -> Tensor:
    """Returns the `x` whose `softplus` is `y`, for `y > 0`."""
    return y + temperature * ops.log(-ops.expm1(-y / temperature))


def log_softplus(x: Tensor, temperature: float) -> Tensor:
    """Returns `log(softplus(x))`, which keeps a slope of `1 / t` however negative `x` is."""
    linear = x < _LINEAR_BELOW * temperature
    curved = ops.log(softplus(ops.where(linear, 0.0, x), temperature))
    return ops.where(linear, x * (1 / temperature) + math.log(temperature), curved)


def log_complement(log_p: Tensor, epsilon: float) -> Tensor:
    """Returns `log(1 - p)`, with `p` capped at `exp(-epsilon)`."""
    log_p = ops.where(log_p > -epsilon, -epsilon, log_p)
    small = log_p < -math.log(2)
    near_zero = ops.log1p(-ops.exp(ops.where(small, log_p, -1.0)))
    return ops.where(small, near_zero, ops.log(-ops.expm1(ops.where(small, -1.0, log_p))))


def capped_exp(x: Tensor) -> Tensor:
    """Returns `exp(x)`, continued along its tangent above `x = 30`."""
    capped = ops.where(x > _EXP_CAP, _EXP_CAP, x)
    return ops.exp(capped) * (1 + (x - capped))
