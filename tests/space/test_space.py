import numpy as np
import pytest

import box_keras
from box_keras import BoxSpace, Hierarchy, InputError
from tests import oracles
from tests.samples import numbered, vehicles


@pytest.fixture(scope="module")
def space():
    return box_keras.fit(vehicles())


def test_probabilities_come_from_the_boxes(space):
    heads, tails = ["sedan", "car", "sedan", "coupé"], ["vehicle", "sedan", "door", "sedan"]
    relations = ["is_a", "is_a", "has_part", "is_a"]
    expected = [
        oracles.log_p(space.box(head), space.box(tail, relation), 0.3)
        for head, tail, relation in zip(heads, tails, relations, strict=True)
    ]
    np.testing.assert_allclose(space.log_probability(heads, tails, relations), expected, atol=1e-4)
    assert space.holds(heads, tails, relations).tolist() == [True, False, True, False]
    assert space.volume("car") == pytest.approx(np.exp(oracles.log_volume(space.box("car"), 0.3)))


def test_one_name_goes_with_every_fact_but_lists_must_match(space):
    assert space.probability("car", "car") == 1
    assert space.holds("sedan", ["car", "door"]).tolist() == [True, False]
    assert space.probability([], []).shape == (0,)
    with pytest.raises(InputError, match=r"lengths: \[1, 2\]"):
        space.probability(["sedan"], ["car", "door"])


def test_lists_are_nearest_first(space):
    assert list(space.ancestors("sedan")) == ["car", "vehicle"]
    assert list(space.descendants("barrier")) == ["door", "car door"]
    assert space.ancestors("vehicle") == space.descendants("sedan") == {}
    assert set(space.parts("sedan")) == {"car door", "door", "barrier"}
    assert set(space.wholes("roof")) == {"dwelling", "cottage", "houseboat"}


def test_set_questions(space):
    assert list(space.matching(is_a=["vehicle", "dwelling"])) == ["houseboat"]
    assert list(space.matching(["vehicle", "dwelling"])) == ["houseboat"]
    assert set(space.matching(is_a="vehicle", has_part="wheel")) == {"bicycle", "tandem"}
    assert space.matching([("is_a", "car"), ("is_a", "bicycle")]) == {}


def test_part_of_is_read_in_its_own_direction():
    space = box_keras.fit(Hierarchy.from_edges([("leaf", "shoot"), ("shoot", "plant")], "part_of"))
    assert list(space.wholes("leaf")) == ["shoot", "plant"]
    assert list(space.parts("plant")) == ["shoot", "leaf"]
    with pytest.raises(
        InputError, match="Unknown relation 'has_part'. This hierarchy has: part_of"
    ):
        space.probability("plant", "leaf", "has_part")


def test_unknown_names_get_suggestions(space):
    with pytest.raises(InputError, match="Unknown entity 'Sedna'. Did you mean 'sedan'"):
        space.ancestors("Sedna")
    with pytest.raises(InputError, match="named by non-empty text. Received 1"):
        space.probability(1, 2)


@pytest.mark.usefixtures("brief_exports")
def test_a_model_of_ones_own_can_be_wrapped_and_trained_on(tmp_path):
    hierarchy = vehicles()
    model = box_keras.build_joint_model(hierarchy.n_entities, beta=0.05)
    space = BoxSpace(model, hierarchy)
    assert space.probability("car", "car") == 1  # though a Gumbel box does not contain itself
    before = space.probability("sedan", "car")
    model.compile(optimizer="adam", loss=box_keras.BoxLoss())
    model.fit(box_keras.make_dataset(hierarchy).repeat(20), verbose=0, shuffle=False)
    again = box_keras.load(space.export(tmp_path))
    assert again.probability("sedan", "car") == space.probability("sedan", "car") != before
    assert again.metrics == {"all_pairs": again.evaluate()}
    with pytest.raises(InputError, match="needs 32"):
        BoxSpace(box_keras.build_model(5), hierarchy)
    model.set_weights([np.full((32, 2, 5), np.nan)])
    with pytest.raises(InputError, match="not finite"):
        space.export(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"1", "models.config"}


def test_boxes_whose_scores_could_overflow_are_refused():
    model = box_keras.build_model(2)
    model.set_weights([np.full((2, 2, 5), 1e37)])
    with pytest.raises(InputError, match="reach beyond"):
        BoxSpace(model, numbered(2, [[1, 0]]))


def test_many_models_in_one_process_get_no_warning_of_retracing(caplog, monkeypatch):
    from tensorflow.python.eager.polymorphic_function import polymorphic_function as tracing

    counter = tracing._FrequentTracingDetectorManager()  # it warns only twice in a process
    monkeypatch.setattr(tracing, "_frequent_tracing_detector_manager", counter)
    for _ in range(6):
        space = box_keras.BoxSpace(box_keras.build_model(2), numbered(2, [[1, 0]]))
        space.probability("n1", "n0")
    assert "retracing" not in caplog.text
