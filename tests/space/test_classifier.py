"""`fit_classifier`, the answers of a `Classifier`, and its export."""

import pickle
import shutil
import signal

import networkx
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import box_keras
from box_keras import Hierarchy, InputError, fit_classifier
from box_keras.text import words
from tests.samples import random_dag
from tests.serving import through_cc_loader, through_python
from tests.test_imports import python
from tests.text_samples import CLUES, EDGES, EXAMPLES, LEAVES, SHOP

NEW = [f"white {clue}" for clue in CLUES.values()]
ODD = ["Crème brûlée KETTLE", "кот 中文 hose", "😀", "🦄", "", " \t", "spade " * 500, "[CLS] knife"]


@pytest.fixture(scope="module")
def fit(shop_bert):
    encoder = box_keras.TextEncoder(shop_bert)
    return lambda *data, **more: fit_classifier(*data, encoder=encoder, servable=False, **more)


@pytest.fixture(scope="module")
def untrained(fit):
    return fit(SHOP)


@pytest.fixture(scope="module")
def trained(fit):
    return fit(SHOP, EXAMPLES)


@pytest.fixture(scope="module")
def version(trained, tmp_path_factory):
    pytest.importorskip("tensorflow_text")
    return trained.export(tmp_path_factory.mktemp("classifier"), k=3)


def best(classifier, texts):
    return tuple(found[0].name for found in classifier.classify(texts))


def test_names_suffice_and_examples_teach_the_rest_without_undoing_them(untrained, trained):
    named = [f"white {leaf}" for leaf in LEAVES]
    assert best(untrained, named) == best(trained, named) == best(trained, NEW) == LEAVES
    assert best(untrained, NEW) != LEAVES


def test_unlabelled_texts_tie_new_words_to_a_name(fit):
    texts = [
        f"{leaf} {clue} {'red ' * (n % 2)}{n}" for leaf, clue in CLUES.items() for n in range(9)
    ]
    assert best(fit(SHOP, unlabelled=texts), NEW) == LEAVES


def test_an_inner_label_teaches_its_branch(fit, untrained):
    texts = [f"{colour} boils" for colour in ("red", "blue", "green")]
    taught = fit(SHOP, [(text, "garden") for text in texts])
    before, after = (x.probability("white boils", "garden") for x in (untrained, taught))
    assert after > max(before, 0.9)


def test_a_text_with_two_labels_counts_for_both(fit):
    taught = fit(SHOP, [("red boils", ["kettle", "hose"]), ("blue boils", "kettle|hose")])
    assert {answer.name for answer in taught.classify("white boils", limit=2)} == {"kettle", "hose"}


@pytest.mark.parametrize("seed", range(3))
def test_p_is_the_sum_over_descendants_and_never_above_a_parent(fit, seed):
    dag = random_dag(30, second_parents=0.6, seed=seed)
    classifier, texts = fit(dag), [f"n{at} n{at + seed} red" for at in range(30)]
    p, weights = classifier.probability(texts), classifier.snapshot
    scores = classifier.features(texts) @ weights.table.T + weights.small_weights["bias"]
    shares = np.exp(scores) / (1 + np.exp(scores).sum(axis=1, keepdims=True))
    graph = networkx.DiGraph(dag.edges().tolist())
    sums = [shares[:, [at, *networkx.ancestors(graph, at)]].sum(axis=1) for at in range(30)]
    np.testing.assert_allclose(p.T, sums, atol=1e-5)
    np.testing.assert_allclose(classifier.model(classifier.features(texts)), p, atol=1e-5)
    assert (p[:, dag.edges()[:, 0]] <= p[:, dag.edges()[:, 1]]).all()


def test_decide_goes_as_deep_as_it_is_sure(untrained):
    texts = ["kettle", "kettle toaster", "kettle spade", "", None, float("nan")]
    names = [answer and answer.name for answer in untrained.decide(texts, confidence=0.95)]
    assert names == ["kettle", "kitchen", "shop", None, None, None]
    assert untrained.classify("") == untrained.classify([]) == []


def test_probability_pairs_texts_and_categories(trained):
    rows, hose = trained.probability(NEW), trained.names.index("hose")
    assert trained.probability(NEW[3], "Garden > hose") == pytest.approx(rows[3, hose])
    np.testing.assert_allclose(trained.probability(NEW, "hose"), rows[:, hose], rtol=1e-4)
    np.testing.assert_allclose(trained.probability(NEW[0], SHOP.names), rows[0], rtol=1e-4)
    with pytest.raises(InputError, match="5 texts and 2 categories"):
        trained.probability(NEW, ["hose", "spade"])


def test_a_new_category_works_from_its_name(trained):
    extended = trained.extended(Hierarchy.from_edges([("rake", "garden")]))
    assert best(extended, ["white rake", *NEW]) == ("rake", *LEAVES)
    assert "rake" not in trained.names


def test_a_part_is_no_category_unless_it_has_an_example(fit):
    facts = [(child, "is_a", parent) for child, parent in EDGES] + [("kettle", "has_part", "lid")]
    assert set(fit(Hierarchy.from_facts(facts)).names) == set(SHOP.names)
    assert fit(Hierarchy.from_facts(facts), [("red", "lid")]).classify("red")[0].name == "lid"


def test_evaluate_counts_as_by_hand(trained):
    rows = [("kettle", "kettle"), ("toaster", "kettle"), ("spade", "kettle"), ("hose", "garden")]
    found = trained.evaluate(rows)
    assert (found["accuracy"], found["accuracy_by_level"]) == (2 / 4, [1, 3 / 4, 1 / 3])
    assert found["hierarchical_f1"] == pytest.approx(2 * (2 + 1 + 0 + 1) / (8 + 7))
    assert {(row["label"], row["answer"]) for row in found["confused"]} == {
        ("kettle", "toaster"),
        ("kettle", "spade"),
    }
    mean = np.mean([x[0].probability for x in trained.classify([text for text, _ in rows])])
    assert found["calibration"]["gap"] == pytest.approx(mean - 0.5)


def test_a_frame_gives_the_same_classifier_as_rows(fit, trained):
    frame = pd.DataFrame(EXAMPLES, columns=["Title", "Category"]).assign(price=3)
    np.testing.assert_array_equal(fit(SHOP, frame).snapshot.table, trained.snapshot.table)


def test_a_stopped_run_resumes_to_the_same_weights(fit, trained, tmp_path):
    def stop(progress):
        if (progress.stage, progress.step) == ("epochs", 4):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        fit(SHOP, EXAMPLES, run_dir=tmp_path, progress=stop)
    steps = []
    resumed = fit(SHOP, EXAMPLES, run_dir=tmp_path, progress=steps.append)
    np.testing.assert_allclose(resumed.snapshot.table, trained.snapshot.table, atol=1e-5)
    assert next(step.step for step in steps if step.stage == "epochs") == 5
    with pytest.raises(InputError, match="the texts"):
        fit(SHOP, EXAMPLES[1:], run_dir=tmp_path)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((SHOP, [("a", "hose"), ("b", "ketle")]), "Example 1: Unknown entity 'ketle'.*'kettle'"),
        ((SHOP, ["hose"]), "a pair of a text and a label"),
        ((SHOP, [("", "hose")]), "a label but no text"),
        ((Hierarchy.from_edges(EDGES[:1]),), "one leaf"),
    ],
)
def test_mistakes_are_named(fit, data, message):
    with pytest.raises(InputError, match=message):
        fit(*data)


def test_tokens_past_the_last_column_share_columns_and_cancel_out():
    n = 3 * words.MOST_COLUMNS
    table = words.Words.counted([], n).with_names([range(n // 2)]).with_names([range(n)])
    texts = [np.random.default_rng(seed).choice(n, 30).tolist() for seed in range(200)]
    exact = np.array([[len({*a} & {*b}) / 30 for a in texts] for b in texts])
    error = table(texts) @ table(texts).T - exact
    assert table.width == words.MOST_COLUMNS
    assert abs(error.mean()) < 0.01
    assert error.std() < 0.04


def test_the_served_model_agrees_with_python(trained, version):
    texts, loaded = NEW + ODD, tf.saved_model.load(str(version))
    lists = [found or [("", "", 0)] * 3 for found in trained.classify(texts, limit=3)]
    names, _, p = np.moveaxis(np.array(lists, object), -1, 0).tolist()
    for served in (
        through_python(loaded, "serving_default", text=texts),
        through_cc_loader(version, [{"inputs": {"text": texts}}])["answers"][0]["outputs"],
    ):
        assert np.array(served["names"]).astype(str).tolist() == names
        np.testing.assert_allclose(served["probability"], p, atol=1e-4)
    assert through_python(loaded, "classify", text=[])["names"].shape == (0, 3)


def test_an_export_holds_the_whole_classifier(trained, version, tmp_path):
    moved = shutil.copytree(version.parent, tmp_path / "moved")
    for again in box_keras.load(moved), pickle.loads(pickle.dumps(trained)):
        assert again.classify(NEW + ODD) == trained.classify(NEW + ODD)
    code = "import sys, box_keras; box_keras.load(sys.argv[1]).decide('hose')"
    python(f"{code}; assert 'tensorflow' not in sys.modules", str(moved))
    (moved / "1/assets.extra/encoder/tokenizer.json").write_text("{}")
    with pytest.raises(InputError):
        box_keras.load(moved)


def test_another_kind_of_model_cannot_follow_it_in_a_served_folder(trained, version, tmp_path):
    with pytest.raises(InputError, match="lacks classify"):
        box_keras.load("saved_models/demo").export(version.parent)
    with pytest.raises(InputError, match="another kind of model"):
        trained.export(shutil.copytree("saved_models/demo", tmp_path / "demo"))


def test_a_space_that_is_asked_about_a_text_points_to_the_classifier():
    with pytest.raises(InputError, match=r"Unknown entity 'espresso machine'.*recipe='classifier'"):
        box_keras.load("saved_models/demo").holds("espresso machine", "instrument")


@pytest.mark.usefixtures("encoder_files")
def test_the_default_encoder_knows_what_belongs_nowhere():
    classifier = fit_classifier(
        box_keras.read_hierarchy("examples/instruments.csv"), servable=False
    )
    texts = [
        "a Stradivarius violin",
        "my tax return for last year",
        "asdf qwer",
        "an espresso machine",
    ]
    assert [x and x.name for x in classifier.decide(texts)] == ["violin", None, None, None]
    small = Hierarchy.from_edges([("positive", "review"), ("negative", "review")])
    assert fit_classifier(small, servable=False).decide("the train leaves at 5") is None


@pytest.mark.usefixtures("encoder_files")
def test_a_kind_that_no_leaf_names_goes_to_the_inner_category():
    classifier = fit_classifier(box_keras.read_hierarchy("examples/shop.csv"), servable=False)
    assert classifier.decide("frozen vegetables").name == "vegetables"
    assert classifier.classify("frozen vegetables")[0].probability < 0.1


def test_examples_that_are_all_of_one_category_still_teach_it(fit):
    taught = fit(SHOP, [(f"red boils {n}", "kettle") for n in range(200)])
    assert best(taught, ["boils", "hose"]) == ("kettle", "hose")
