import keras
import numpy as np
import pytest
import tensorflow as tf

from box_keras import BoxLoss, UniformBoxes, VolumeRegularizer, build_joint_model
from box_keras.graphs.joint import model_inputs
from box_keras.training.dataset import EdgeSampler
from box_keras.training.step import CompiledStep
from tests.samples import random_dag


@pytest.mark.parametrize(
    "options",
    [
        {"regularizer": VolumeRegularizer(0.01)},
        {"regularizer": VolumeRegularizer(0.01, 0.1, "lower"), "beta": 0.05},
        {},
    ],
    ids=["upper", "gumbel-lower", "plain"],
)
def test_the_compiled_step_makes_the_plain_layers_update(options):
    sampler = EdgeSampler(random_dag(20, parts=5).containment_graph(), 20, 32, 2)  # repeated ids
    batches = sampler.batches(tf.data.Dataset.from_tensor_slices(np.array([[0, 1], [0, 2]])))
    plain, fast = (build_joint_model(20, initializer=UniformBoxes(seed=1), **options) for _ in "ab")
    # A large epsilon keeps Adam from blowing rounding noise up to a full step.
    optimizer, losses = keras.optimizers.Adam(0.05, epsilon=1e-3), []
    for pairs, labels in batches:
        with tf.GradientTape() as tape:
            losses.append(
                BoxLoss()(labels, plain(model_inputs(pairs, 20, True))) + sum(plain.losses)
            )
        optimizer.apply(
            [tf.convert_to_tensor(tape.gradient(losses[-1], plain.weights[0]))], plain.weights
        )

    step, start = (
        CompiledStep(fast, keras.optimizers.Adam(0.05, epsilon=1e-3)),
        fast.get_weights()[0],
    )
    assert sum(step.run(iter(batches), len(losses))) == pytest.approx(np.mean(losses), rel=1e-4)
    step.sync()
    assert np.abs(fast.get_weights()[0] - start).max() > 0.05
    np.testing.assert_allclose(fast.get_weights()[0], plain.get_weights()[0], atol=1e-4)
