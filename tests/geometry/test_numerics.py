import numpy as np
import pytest
from keras import ops

from box_keras.geometry import boxes, numerics
from tests import oracles
from tests.backend import value_and_gradient

X = np.array([-1e6, -300, -91, -4.6, -4.4, -1, -1e-3, 0, 1e-3, 1, 30, 1e6], dtype=np.float32)


@pytest.mark.parametrize("t", [0.01, 0.3, 5.0])
def test_log_softplus_and_its_slope(t):
    value, slope = value_and_gradient(lambda x: numerics.log_softplus(x, t), X)
    expected = oracles.log_soft(X, t)
    np.testing.assert_allclose(value, expected, rtol=1e-5, atol=1e-6)
    log_sigmoid = -np.logaddexp(0, -X.astype(np.float64) / t)
    np.testing.assert_allclose(slope, np.exp(log_sigmoid - expected), rtol=1e-4)


def test_log_complement_and_its_slope():
    log_p = np.array([-1e6, -80, -5, -0.7, -0.69, -1e-3, -1e-5], dtype=np.float32)
    value, slope = value_and_gradient(lambda x: numerics.log_complement(x, 1e-6), log_p)
    p = np.exp(log_p.astype(np.float64))
    np.testing.assert_allclose(value, np.log1p(-p), rtol=1e-5)
    np.testing.assert_allclose(slope, -p / (1 - p), rtol=1e-4)


def test_whole_sides_survive_the_weights_exactly():
    sides = np.array([2, 3, 1001, 2**23 - 1], dtype=np.float32)
    lower, upper = boxes.from_weights(boxes.to_weights(ops.array(-sides), ops.array(sides)))
    assert np.array_equal(lower, -sides)
    assert np.array_equal(upper, np.zeros(4))


@pytest.mark.parametrize("beta", [0.0, 0.3])
def test_an_intersection_along_an_axis_is_that_of_its_boxes(beta):
    some = oracles.boxes_of(np.random.default_rng(0).normal(size=(4, 5, 2, 3)))
    found = boxes.intersection_along(boxes.unstack(ops.array(some, "float32")), beta, axis=1)
    for corner, faces, sign in zip(found, np.moveaxis(some, 2, 0), (1, -1), strict=True):
        smooth = beta * np.log(np.exp(sign * faces / beta).sum(axis=1)) if beta else None
        np.testing.assert_allclose(
            sign * np.asarray(corner), smooth if beta else (sign * faces).max(axis=1), atol=1e-5
        )
