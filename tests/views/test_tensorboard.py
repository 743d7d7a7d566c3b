import io
import math

import keras
import numpy as np
import pytest
import tensorflow as tf
from PIL import Image
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.base_plugin import TBContext
from tensorboard.plugins.projector.projector_plugin import ProjectorPlugin
from werkzeug.test import Client

import box_keras
from box_keras import BoxTensorBoard, Hierarchy, InputError
from tests import oracles
from tests.samples import random_dag, vehicles


def logged(folder):
    """Each tag's values by step, as TensorBoard reads them."""
    events = EventAccumulator(str(folder), tensor_size_guidance={}, size_guidance={"tensors": 0})
    events.Reload()
    return {
        tag: {event.step: tf.make_ndarray(event.tensor_proto) for event in events.Tensors(tag)}
        for tag in events.Tags()["tensors"]
    }


def projected(folder):
    """The points and the rows of labels that TensorBoard's own projector plugin serves."""
    apps = ProjectorPlugin(TBContext(logdir=str(folder))).get_plugin_apps()
    points, labels = (
        Client(apps[route]).get(f"{route}?run=.&name=entities").data
        for route in ("/tensor", "/metadata")
    )
    rows = [line.split("\t") for line in labels.decode().split("\n")[1:-1]]
    return np.frombuffer(points, np.float32).reshape(len(rows), -1), rows


@pytest.mark.usefixtures("shared_steps")
def test_fit_shows_the_losses_the_histograms_and_the_watched_boxes_as_they_train(tmp_path):
    data = random_dag(150, second_parents=0.05, parts=40)
    options = {"recipe": "paper", "epochs": 5, "learning_rate": 0.05}
    space = box_keras.fit(data, run_dir=tmp_path, watch="n3", **options)
    tags = logged(tmp_path)
    assert list(tags["loss"]) == list(tags["penalty"]) == [1, 2, 3, 4, 5]
    assert "dev_f1" in tags
    for relation in data.relations:
        sides, volumes = tags[f"sides/{relation}"], tags[f"log10_volume/{relation}"]
        assert list(sides) == list(volumes) == list(tags["boxes"]) == [1, 2, 4, 6]
        true = np.diff(space.relation_boxes(relation), axis=1)
        assert (sides[6][0, 0], sides[6][-1, 1]) == pytest.approx((true.min(), true.max()))
        assert (sides[6][:, 2].sum(), volumes[6][:, 2].sum()) == (true.size, 150)
        largest = max(space.log_volume(name, relation) for name in space.names) / math.log(10)
        assert volumes[6][-1, 1] == pytest.approx(largest, abs=1e-4)
    frames = [bytes(frame[2]) for frame in tags["boxes"].values()]
    assert len(set(frames)) == 4
    assert min(Image.open(io.BytesIO(frames[0])).size) > 400
    assert np.array_equal(space.boxes, box_keras.fit(data, **options).boxes)


def test_the_projector_has_every_entity_under_its_label(tmp_path):
    labels = ["Tier\twith\na break", "", "猫"]
    data = Hierarchy(["animal", "dog", "cat"], {"is_a": [[1, 0], [2, 0]]}, labels=labels)
    space = box_keras.fit(data, run_dir=tmp_path)
    points, rows = projected(tmp_path)
    top = "Tier\\twith\\na break"
    assert rows == [[top, "animal", "(none)"], ["dog", "dog", top], ["猫", "cat", top]]
    np.testing.assert_allclose(points, space.boxes.mean(axis=1))
    assert len(logged(tmp_path)["boxes"]) == 1


def test_a_baseline_gets_the_projector_alone(tmp_path):
    space = box_keras.fit(random_dag(150), model="order", epochs=1, run_dir=tmp_path)
    points, rows = projected(tmp_path)
    order = space.hierarchy.index.numbers(row[1] for row in rows)
    np.testing.assert_allclose(points, space.points[order])
    assert "boxes" not in logged(tmp_path)


def test_a_wrong_watch_is_refused_before_any_training(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'sedan'"):
        box_keras.fit(vehicles(), run_dir=tmp_path, watch=["seddan"])
    with pytest.raises(InputError, match="needs a `run_dir`"):
        box_keras.fit(vehicles(), watch=["sedan"])
    assert not list(tmp_path.iterdir())


def test_the_callback_takes_the_regulariser_out_of_keras_loss(tmp_path):
    data, rng = vehicles(), np.random.default_rng(0)
    inputs = {"head": rng.integers(16, size=64), "tail": rng.integers(16, size=64)}
    inputs["relation"], labels = rng.integers(2, size=64), rng.integers(2, size=64).astype(float)
    model = box_keras.build_joint_model(16, 3, regularizer=box_keras.VolumeRegularizer(0.5))
    model.compile(keras.optimizers.Adam(0.1), box_keras.BoxLoss(), metrics=[box_keras.BoxLoss()])
    board = BoxTensorBoard(
        tmp_path, data, watch=np.array(["car", "door"]), dev=(inputs, labels), every=2
    )
    options = {"validation_data": (inputs, labels), "callbacks": [board], "verbose": 0}
    history = model.fit(inputs, labels, batch_size=16, epochs=4, **options).history
    tags = {tag: list(values.values()) for tag, values in logged(tmp_path).items()}
    np.testing.assert_allclose(tags["loss"], history["box_loss"], rtol=1e-4)
    np.testing.assert_allclose(tags["val_loss"], history["val_box_loss"], rtol=1e-4)
    np.testing.assert_allclose(np.add(tags["loss"], tags["penalty"]), history["loss"], rtol=1e-4)
    assert min(tags["penalty"]) > 0.01
    scores = np.ravel(model(inputs))
    best = max(
        200 * (labels @ (scores >= t)) / (labels.sum() + (scores >= t).sum()) for t in scores
    )
    assert tags["dev_f1"][-1] == pytest.approx(best)
    assert (len(tags["dev_f1"]), len(tags["boxes"]), len(tags["sides/has_part"])) == (2, 3, 3)
    assert {row[0] for row in projected(tmp_path)[1]} == set(data.names)


def test_the_callback_finds_the_boxes_in_a_model_of_ones_own(tmp_path):
    inner = keras.Sequential([box_keras.BoxEmbedding(7, dim=2), box_keras.LogVolume(0.05)])
    model = keras.Sequential([keras.Input((), dtype="int32"), inner, keras.layers.Reshape([1])])
    model.compile("adam", "mse")
    model.fit(np.arange(7), np.zeros(7), callbacks=[BoxTensorBoard(tmp_path)], verbose=0)
    volumes = oracles.log_volume(np.asarray(inner.layers[0].boxes), 0.05) / math.log(10)
    histogram = logged(tmp_path)["log10_volume/is_a"][1]
    assert histogram[-1, 1] == pytest.approx(volumes.max(), abs=1e-4)
    with pytest.raises(InputError, match="has 7 boxes, but the hierarchy needs 32"):
        model.fit(np.arange(7), np.zeros(7), callbacks=[BoxTensorBoard(tmp_path, vehicles())])
    before = model.get_weights()
    with pytest.raises(InputError, match="dims"):
        model.fit(np.arange(7), np.zeros(7), callbacks=[BoxTensorBoard(tmp_path, dims=(0, 9))])
    assert np.array_equal(model.get_weights(), before)
    with pytest.raises(InputError, match="must be a pair"):
        BoxTensorBoard(tmp_path, dev=tf.data.Dataset.range(2))
    plain = keras.Sequential([keras.layers.Dense(1)])
    plain.compile("adam", "mse")
    with pytest.raises(InputError, match="has no BoxEmbedding"):
        plain.fit(np.ones((2, 1)), np.ones(2), callbacks=[BoxTensorBoard(tmp_path)])
