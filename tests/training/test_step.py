import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import special

from box_keras import BoxLoss
from box_keras.graphs.joint import model_inputs
from box_keras.models import table_layer
from box_keras.settings import Settings
from box_keras.training.dataset import EdgeSampler
from box_keras.training.defaults import completed
from box_keras.training.methods import METHODS
from box_keras.training.step import CompiledStep
from tests import oracles
from tests.samples import random_dag

HIERARCHY = random_dag(20, parts=5)
SEEDS = tf.data.Dataset.from_tensor_slices(np.array([[0, 1], [0, 2]]))


def parts(**settings):
    use = completed(HIERARCHY, Settings(**settings)).given()
    method = METHODS[use["model"]]
    model = method.build(20, 2, use)
    return use, model, CompiledStep(method.objective(model, use), method.optimizer(use), 20)


@pytest.mark.parametrize(
    "options",
    [
        {"regularization": 0.01},
        {"regularization": 0.01, "volume_bound": "lower", "beta": 0.05},
        {"model": "box_unregularized"},
    ],
    ids=["upper", "gumbel-lower", "plain"],
)
def test_the_compiled_step_makes_the_plain_layers_update(options):
    # A large epsilon keeps Adam from blowing rounding noise up to a full step.
    use, fast, step = parts(recipe="paper", batch_size=1000, damping=1, **options)
    plain, start = METHODS["box"].build(20, 2, use), fast.get_weights()[0]
    edges = HIERARCHY.containment_graph()[:48]
    sampler = EdgeSampler(edges, 20, 24, 2)  # with repeated ids
    optimizer, losses = keras.optimizers.Adam(0.05, epsilon=1e-3), []
    for pairs, labels in sampler.labelled_batches(SEEDS):
        with tf.GradientTape() as tape:
            log_p = plain(model_inputs(pairs, 20, True))
            losses.append(BoxLoss()(labels, log_p) + sum(plain.losses))
        gradient = tf.convert_to_tensor(tape.gradient(losses[-1], plain.weights[0]))
        optimizer.apply([gradient], plain.weights)

    totals = [sum(step.run(batches, 0.0, 0.05)) for batches in sampler.even_batches(SEEDS)]
    assert np.mean(totals) == pytest.approx(np.mean(losses), rel=1e-4)
    step.sync()
    assert np.abs(fast.get_weights()[0] - start).max() > 0.05
    np.testing.assert_allclose(fast.get_weights()[0], plain.get_weights()[0], atol=1e-4)


def expected_loss(use, table, vectors, nodes):
    """The documented loss of one batch, halfway through the schedules."""
    name, rows = use["model"], table[nodes % len(table)].astype(np.float64)
    pairs = [(rows[0], rows[1]), (rows[0], rows[2::2]), (rows[3::2], rows[1])]
    weights = [np.sqrt(use["start_weight"] * use[end]) for end in ("tail_weight", "head_weight")]
    if name == "poincare":
        near, *far = (np.exp(-oracles.ball_distance(*pair)) for pair in pairs)
        others = sum(weight * some.sum(0) for weight, some in zip(weights, far, strict=True))
        return -np.log(near / (near + others)).mean()
    if name == "box":
        geometry, noise = (use["temperature"], np.sqrt(use["start_beta"] * use["beta"])), 0.1
        true, *false = (oracles.log_p(*map(oracles.boxes_of, pair), *geometry) for pair in pairs)
        head, tail = (oracles.boxes_of(end).mean(axis=1) for end in pairs[0])
        true = -true + use["pull"] * np.sum((head - tail) ** 2, axis=1)
        false = [-np.log((1 - np.exp(some) + noise) / (1 + noise)) for some in false]
    else:
        vector = vectors[nodes[1] // 20] if len(vectors) else None
        true, *false = (oracles.energy(name, *pair, vector) for pair in pairs)
        if name in ("order", "cones"):
            false = [np.maximum(0, use["margin"] - some) for some in false]
        else:
            true = -special.log_expit(use.get("margin", 0) - true)
            true += use["regularization"] * np.sum(rows[:2] ** 2, axis=(0, 2))
            false = [-special.log_expit(some - use.get("margin", 0)) for some in false]
    weighted = sum(weight * some.sum() for weight, some in zip(weights, false, strict=True))
    return (true.sum() + weighted) / (nodes.size - nodes.shape[1])


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "annealed", "label_noise": 0.1, "pull": 0.3, "start_beta": 0.2},
        {"model": "order"},
        {"model": "poincare"},
        {"model": "cones", "margin": 2},
        {"model": "transe", "regularization": 0.1},
        {"model": "complex", "regularization": 0.1},
    ],
    ids=lambda options: next(iter(options.values())),
)
def test_each_method_minimises_its_documented_loss(options):
    weights = {"start_weight": 0.5, "tail_weight": 0.2, "head_weight": 3}
    use, model, step = parts(spread=0.25, **weights, **options)
    edges = HIERARCHY.containment_graph()
    batches = next(iter(EdgeSampler(edges[edges[:, 0] < 20], 20, 100, 4).even_batches(SEEDS)))
    batches = batches.numpy()
    # The oracle's cone has no angle between a point and itself.
    batches = batches[
        ..., (batches[0, 2::2] != batches[0, 0]).all(0) & (batches[0, 3::2] != batches[0, 1]).all(0)
    ]
    vectors = model.get_layer("log_probability").trainable_weights
    for weight in vectors:
        weight.assign(np.random.default_rng(0).normal(size=weight.shape))
    table = table_layer(model).table.numpy()
    expected = expected_loss(use, table, vectors[0].numpy() if vectors else [], batches[0])
    first, second = (step.run(tf.constant(batches), 0.5, 0.002)[0] for _ in range(2))
    assert first == pytest.approx(expected, rel=1e-4)
    assert second < first
