import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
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


@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.05]))
def test_laws_of_boxes(seed, beta):
    tables = np.random.default_rng(seed).normal(size=(2, 20, 2, 3))
    a, b = (boxes.unstack(ops.array(box, "float32")) for box in oracles.boxes_of(tables))
    np.testing.assert_allclose(
        boxes.intersection(a, b, beta), boxes.intersection(b, a, beta), atol=1e-6
    )
    # Bayes: P(b | a) vol(a) = P(a | b) vol(b)
    one, other = (
        boxes.log_conditional(x, y, 0.3, beta) + boxes.log_volume(x, 0.3, beta)
        for x, y in ((a, b), (b, a))
    )
    np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-4)
    reaches = np.exp(boxes.log_conditional(a, b, 0.3, beta)) >= 0.01
    lower, upper = boxes.intersection(a, b)
    enough = np.asarray(upper - lower >= boxes.least_overlap(a, 0.01, 0.3, beta)).all(axis=1)
    assert enough[reaches].all()


@pytest.mark.parametrize("beta", [0.0, 0.3])
def test_an_intersection_along_an_axis_is_that_of_its_boxes(beta):
    some = oracles.boxes_of(np.random.default_rng(0).normal(size=(4, 5, 2, 3)))
    found = boxes.intersection_along(boxes.unstack(ops.array(some, "float32")), beta, axis=1)
    for corner, faces, sign in zip(found, np.moveaxis(some, 2, 0), (1, -1), strict=True):
        smooth = beta * np.log(np.exp(sign * faces / beta).sum(axis=1)) if beta else None
        np.testing.assert_allclose(
            sign * np.asarray(corner), smooth if beta else (sign * faces).max(axis=1), atol=1e-5
        )
