"""What every model that `fit` trains must do: learn, save, reload, export and serve."""

import itertools

import keras
import numpy as np
import pytest
import tensorflow as tf

import box_keras
from box_keras import BaselineSpace, BoxSpace, InputError
from box_keras.settings import BASELINES, Settings
from box_keras.training.recipes.protocol_data import protocol_split
from tests import oracles
from tests.samples import random_dag
from tests.serving import oldest_library, through_cc_loader

HIERARCHY = random_dag(150, second_parents=0.05, parts=40)
SPLIT = protocol_split(HIERARCHY, Settings("paper", closure_percent=50))
FACTS = list(itertools.product(HIERARCHY.names, HIERARCHY.relations, HIERARCHY.names))
HEADS, RELATIONS, TAILS = map(list, zip(*FACTS, strict=True))
METHODS = [
    {"recipe": "paper", "learning_rate": 0.05},
    {"recipe": "annealed"},
    {"relation_boxes": "derived", "recipe": "annealed"},
    {"model": "box_unregularized", "learning_rate": 0.05},
    *({"model": name} for name in BASELINES),
]


@pytest.fixture(scope="module", params=METHODS, ids=lambda chosen: next(iter(chosen.values())))
def space(request):
    return box_keras.fit(HIERARCHY, closure_percent=50, epochs=150, **request.param)


@pytest.fixture(scope="module")
def answers(space):
    return space.probability(HEADS, TAILS, RELATIONS), space.holds(HEADS, TAILS, RELATIONS)


@pytest.fixture(scope="module")
def exported(space, tmp_path_factory):
    return space.export(tmp_path_factory.mktemp("model"))


def test_it_reports_the_f1_of_its_own_answers(space):
    assert type(space) is (BaselineSpace if space.settings["model"] in BASELINES else BoxSpace)
    for relation, pairs in SPLIT.test.items():
        found, wrong = (
            space.holds(*zip(*HIERARCHY.named(some), strict=True), relation).sum()
            for some in (pairs.true, pairs.false)
        )
        f1 = 200 * found / (found + wrong + len(pairs.true))
        assert space.metrics["test"][relation]["f1"] == pytest.approx(f1)


def test_it_ranks_unseen_true_facts_above_false_ones(space):
    """An untrained model orders half of the pairs rightly. A distance is weakest at it."""
    true, false = (
        space.log_probability(*zip(*HIERARCHY.named(some), strict=True), "has_part")
        for some in (SPLIT.test["has_part"].true, SPLIT.test["has_part"].false)
    )
    assert np.mean(true[:, None] > false) > (0.62 if space.settings["model"] == "poincare" else 0.7)


def test_all_pairs_f1_counts_its_own_answers(space, answers):
    holds, measured = answers[1].reshape(150, 2, 150), space.evaluate()
    for slot, relation in enumerate(HIERARCHY.relations):
        said = {(a, b) for a, b in oracles.as_set(np.argwhere(holds[:, slot])) if a != b}
        true = oracles.truth(HIERARCHY, relation)
        f1 = pytest.approx(200 * len(said & true) / (len(said) + len(true)), abs=0.1)
        assert space.metrics["all_pairs"][relation]["f1"] == f1
        assert measured[relation]["f1"] == f1


def test_a_keras_file_gives_the_same_answers(space, answers, tmp_path):
    space.model.save(tmp_path / "m.keras")
    model = keras.models.load_model(tmp_path / "m.keras")
    head, relation, tail = np.indices((150, 2, 150)).reshape(3, -1)
    probability = np.exp(model({"head": head, "relation": relation, "tail": tail}))[:, 0]
    np.testing.assert_allclose(probability[head != tail], answers[0][head != tail], atol=1e-4)


def test_load_gives_it_back_whole(space, exported):
    again = box_keras.load(exported)
    assert type(again) is type(space)
    for one, other in zip(again.model.get_weights(), space.model.get_weights(), strict=True):
        assert np.array_equal(one, other)
    for field in ("thresholds", "settings", "metrics"):
        assert getattr(again, field) == getattr(space, field)


def test_it_serves_the_same_answers(space, answers, exported):
    loaded = tf.saved_model.load(str(exported))
    head, relation, tail = map(tf.constant, zip(*FACTS, ("n1", "is_a", "nope"), strict=True))
    served = loaded.signatures["serving_default"](head=head, relation=relation, tail=tail)
    assert len(loaded.signatures) == (4 if isinstance(space, BoxSpace) else 1)
    probability, holds, known = (served[key].numpy() for key in ("probability", "holds", "known"))
    np.testing.assert_allclose(probability[:-1], answers[0], atol=1e-4)
    assert np.count_nonzero(holds[:-1] != answers[1]) <= 2  # rounding, right at the threshold
    assert known[:-1].all()
    assert (probability[-1], holds[-1], known[-1]) == (0, False, False)


def test_the_cc_loader_runs_it(space, answers, exported):
    inputs = {"head": HEADS[::97], "relation": RELATIONS[::97], "tail": TAILS[::97]}
    (answer,) = through_cc_loader(exported, [{"inputs": inputs}], oldest_library())["answers"]
    np.testing.assert_allclose(answer["outputs"]["probability"], answers[0][::97], atol=1e-4)


def test_a_baseline_is_calibrated_on_dev_and_fits_only_its_hierarchy(space):
    if isinstance(space, BoxSpace):
        with pytest.raises(InputError, match="must come from build_baseline"):
            BaselineSpace(space.model, HIERARCHY)
        return
    pairs = SPLIT.dev["has_part"]
    named = HIERARCHY.named(np.concatenate([pairs.true, pairs.false]))
    mean = space.probability(*zip(*named, strict=True), "has_part").mean()
    assert mean == pytest.approx(1 / 11, abs=0.005)
    assert space.points.shape == (150, space.dim)
    with pytest.raises(InputError, match=r"\(150, 2\), but the hierarchy has \(300, 1\)"):
        BaselineSpace(space.model, random_dag(300))
