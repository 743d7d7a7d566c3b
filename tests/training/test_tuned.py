"""The step's own formulas against float64, in values and in gradients."""

import numpy as np
import pytest
import tensorflow as tf

from box_keras.geometry import compiled
from tests import oracles


def with_gradient(function, weights):
    @tf.function(jit_compile=True)
    def both(x):
        value = function(x)
        return value, tf.gradients(value, x)[0]

    return [part.numpy() for part in both(tf.constant(weights, tf.float32))]


@pytest.mark.parametrize(("dim", "beta", "scale"), [(5, 0, 0.5), (7, 0.05, 0.5), (12, 0.02, 40)])
def test_log_p_near_and_far(dim, beta, scale):
    weights = np.float32(np.random.default_rng(dim).normal(0, scale, (2, 12, 2, dim))).astype(float)

    def exact(x):
        return oracles.log_p(*map(oracles.boxes_of, x), 0.3, beta)

    def fast(x):
        ends = (tuple(tf.unstack(tf.transpose(end, (1, 2, 0)))) for end in tf.unstack(x))
        return compiled.log_conditional(*map(compiled.from_weights, ends), 0.3, beta)

    value, gradient = with_gradient(fast, weights)
    np.testing.assert_allclose(value, exact(weights), rtol=1e-5, atol=1e-5)
    expected = oracles.numeric_gradient(lambda x: exact(x).sum(), weights)
    np.testing.assert_allclose(gradient, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(("dim", "beta"), [(1, 0), (5, 0), (7, 0.5), (12, 0.02)])
def test_volumes(dim, beta):
    raw = np.float32(np.random.default_rng(dim).normal(0, 0.7, (30, dim))).astype(float)

    def exact(x):
        return oracles.log_volume(oracles.boxes_of(np.stack([0 * x, x], axis=1)), 0.3, beta)

    value, gradient = with_gradient(
        lambda x: tf.reduce_sum(tf.math.log(compiled.side_products(x, 0.3, beta)), axis=1), raw
    )
    np.testing.assert_allclose(value, exact(raw), atol=1e-5 * dim)
    expected = oracles.numeric_gradient(lambda x: exact(x).sum(), raw)
    np.testing.assert_allclose(gradient, expected, rtol=1e-4, atol=1e-7)


def test_a_side_that_is_not_a_number_is_not_hidden():
    value, _ = with_gradient(lambda x: compiled.side_products(x, 0.3, 0.0), [[np.nan, 1], [1, 1]])
    assert np.isnan(value).tolist() == [[True], [False]]
