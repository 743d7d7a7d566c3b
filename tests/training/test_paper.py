import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import box_keras
from box_keras import InputError, TrainingError
from box_keras.settings import Settings
from box_keras.training.dataset import EdgeSampler
from box_keras.training.paper_settings import paper_data, paper_settings
from tests.oracles import as_set
from tests.samples import random_dag

HIERARCHY = random_dag(300, second_parents=0.05)


def fit(hierarchy=HIERARCHY, **options):
    return box_keras.fit(hierarchy, recipe="paper", **options)


def test_it_learns_stops_early_restores_the_best_and_logs(tmp_path):
    steps = []
    space = fit(closure_percent=25, patience=50, run_dir=tmp_path, progress=steps.append)
    curve = {step.step: step.scalars["dev_f1"] for step in steps if "dev_f1" in step.scalars}
    best = max(curve, key=curve.get)
    assert (space.metrics["best_epoch"], space.metrics["epochs_run"]) == (best, best + 50)
    assert space.metrics["dev"]["is_a"]["f1"] == curve[best] > curve[best + 50]
    assert space.metrics["test"]["is_a"]["f1"] > 55  # saying yes to everything scores 17

    test = paper_data(HIERARCHY, Settings(**space.settings))[1].test["is_a"]
    found, wrong = (
        space.holds(*zip(*HIERARCHY.named(p), strict=True)).sum() for p in (test.true, test.false)
    )
    assert space.metrics["test"]["is_a"]["f1"] == pytest.approx(
        200 * found / (found + wrong + len(test.true))
    )

    log = EventAccumulator(str(tmp_path)).Reload()
    assert {"loss", "penalty", "dev_f1", "test_f1/is_a", "all_pairs_f1/is_a"} <= set(
        log.Tags()["tensors"]
    )


def test_the_same_seed_gives_the_same_model():
    one, same, other = (fit(epochs=10, seed=seed).boxes for seed in (3, 3, 4))
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


def test_a_joint_model_never_trains_on_a_dev_or_test_pair(monkeypatch):
    hierarchy, trained, original = random_dag(200, parts=30), [], EdgeSampler.__init__

    def spy(self, edges, *rest):
        trained.append(as_set(edges))
        original(self, edges, *rest)

    monkeypatch.setattr(EdgeSampler, "__init__", spy)
    space = fit(hierarchy, epochs=2, closure_percent=50)
    split = paper_data(hierarchy, Settings(**space.settings))[1]
    assert set(space.metrics["test"]) == set(space.thresholds) == {"is_a", "has_part"}
    for part in (split.dev, split.test):
        assert not as_set(part["is_a"].true) & trained[0]
        assert not as_set(part["has_part"].true + np.array([0, 200])) & trained[0]


def test_a_loss_that_is_not_finite_stops_with_advice():
    with pytest.raises(TrainingError, match=r"not finite in epoch \d+.*Lower learning_rate"):
        fit(learning_rate=1e38, epochs=20)


@pytest.mark.parametrize(
    ("data", "percent", "expected"),
    [
        ("hypernym", None, (5000, 1 / 3.4, 4.55e-5, 0.043)),
        ("hypernym", 25, (5000, 1 / 3.13, 2.187e-3, 0.0097)),
        ("meronym", 10, (500, 1 / 1.82, 6.21e-4, 0.0115)),
        ("joint", 0, (20000, 1 / 2.01, 3.008e-3, 0.0443)),
    ],
)
def test_wordnet_defaults_to_the_authors_settings(data, percent, expected):
    given = Settings("paper", closure_percent=percent, dim=7)
    used = paper_settings(box_keras.read_hierarchy(f"wordnet:{data}"), given)
    assert (used.batch_size, used.temperature, used.regularization, used.learning_rate) == expected
    assert used.dim == 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recipe": "best"}, "one of faithful, paper"),
        ({"dim": 0}, "dim=0"),
        ({"dim": 2.5}, "dim=2.5"),
        ({"seed": -1}, "seed=-1"),
        ({"holdout": 2}, "at most 1"),
        ({"learning_rate": 0.1}, "set recipe=paper"),
        ({"recipe": "paper", "holdout": 0.1}, "set recipe=faithful"),
        ({"recipe": "paper", "epochs": 0}, "epochs=0"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        box_keras.fit(HIERARCHY, **settings)
