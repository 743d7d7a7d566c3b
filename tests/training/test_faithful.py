import contextlib
import json
import re

import keras
import networkx as nx
import numpy as np
import pytest
import tensorflow as tf

import box_keras
from box_keras import DataWarning, InputError
from box_keras.layout.nested import MAX_DIM
from box_keras.scoring import all_pairs
from box_keras.training.recipes import faithful
from box_keras.training.settings import Settings
from box_keras.training.shortfall import shortfall_of
from tests.layout.test_nested import crown
from tests.oracles import as_set, paths, truth
from tests.samples import numbered, random_dag
from trainers.fit import COMMAND

pytestmark = pytest.mark.filterwarnings("error:.* not hold:box_keras.DataWarning")


def chain(n):
    return numbered(n, [[at + 1, at] for at in range(n - 1)])


def closed(hierarchy):
    return hierarchy.with_edges({"is_a": hierarchy.closure()})


SHAPES = {
    "one edge": lambda: chain(2),
    "a chain 1,000 deep": lambda: chain(1001),
    "a star of 100,000 leaves": lambda: numbered(100_001, [[at + 1, 0] for at in range(100_000)]),
    "a forest": lambda: numbered(3000, [[at, at // 10 * 10 + at % 10 // 3] for at in range(2990)]),
    "a dense lattice": lambda: numbered(
        1024, [[x, x | 1 << b] for x in range(1024) for b in range(10)]
    ),
    "a grid": lambda: numbered(
        900, [[x, y] for x in range(900) for y in (x - 30, x - (x % 30 > 0)) if y >= 0]
    ),
    "already closed": lambda: closed(random_dag(800)),
    "a closed chain": lambda: closed(chain(300)),
    "cycles": lambda: numbered(6, [[0, 1], [1, 2], [2, 0], [3, 0], [2, 4], [4, 5], [5, 4]]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_awkward_shapes(shape):
    hierarchy = SHAPES[shape]()
    space = box_keras.fit(hierarchy)
    assert space.metrics["all_pairs"]["is_a"]["f1"] == 100
    graph = hierarchy.to_networkx()
    for name in hierarchy.names[:: max(1, hierarchy.n_entities // 5)]:
        assert set(space.ancestors(name)) == nx.descendants(graph, name)


@pytest.fixture(scope="module")
def joint():
    return box_keras.fit(random_dag(400, second_parents=0.05, parts=40))


def test_the_keras_model_alone_gives_every_answer(joint, tmp_path):
    joint.model.save(tmp_path / "m.keras")
    model = keras.models.load_model(tmp_path / "m.keras")
    assert model.count_params() == 800 * 2 * joint.dim
    head, tail = np.nonzero(1 - np.eye(400))
    for code, relation in enumerate(joint.relations):
        p = model.predict_on_batch(
            {"head": head, "relation": np.full_like(head, code), "tail": tail}
        )
        said = p[:, 0] >= joint.thresholds[relation]
        assert set(zip(head[said], tail[said], strict=True)) == truth(joint.hierarchy, relation)


def test_every_edge_that_make_dataset_emits_holds_too():
    space = box_keras.fit(random_dag(300, second_parents=0.3, parts=10))
    for inputs, _ in box_keras.make_dataset(space.hierarchy, batch_size=1000, negatives=0):
        assert np.min(space.model(inputs)) > -1e-4


def test_scores_are_graded(joint):
    edges, true = joint.hierarchy.edges().tolist(), paths(joint.hierarchy.edges())
    uncles = [(a, d) for a, b in edges for p, c in edges if p == b for d, g in edges if g == c]
    others = np.random.default_rng(0).integers(400, size=(5000, 2)).tolist()
    near, far = (
        joint.log_probability(
            *zip(
                *((f"n{a}", f"n{b}") for a, b in pairs if a != b and (a, b) not in true),
                strict=True,
            )
        )
        for pairs in (uncles, others)
    )
    assert near.mean() > far.mean()
    assert np.exp(near).mean() > 2 * np.exp(far).mean()


def test_every_false_fact_has_a_gradient_that_could_teach_it(joint):
    true = paths(joint.hierarchy.edges())
    for head, tail in np.random.default_rng(0).integers(400, size=(20, 2, 1)):
        if (head[0], tail[0]) not in true:
            with tf.GradientTape() as tape:
                log_p = joint.model({"head": head, "relation": np.zeros(1, int), "tail": tail})
                loss = box_keras.BoxLoss()(np.ones(1), log_p)
            assert 0.01 < tf.norm(tape.gradient(loss, joint.model.weights[0])) < 100


def test_the_same_seed_gives_the_same_boxes(joint):
    assert np.array_equal(box_keras.fit(joint.hierarchy).boxes, joint.boxes)
    assert not np.array_equal(box_keras.fit(joint.hierarchy, seed=1).boxes, joint.boxes)


def mistakes(space):
    """Counts the false facts that hold and the true ones that do not, by asking every pair."""
    n, names = len(space.names), np.array(space.names)
    pairs = np.argwhere(~np.eye(n, dtype=bool))
    said, true = as_set(pairs[space.holds(*names[pairs.T])]), truth(space.hierarchy, "is_a")
    return len(said - true), len(true - said)


@pytest.mark.parametrize("setting", [{"dim": 2}, {"temperature": 1e6}], ids=str)
def test_a_warning_counts_the_wrong_facts_and_its_advice_works(setting):
    hierarchy = random_dag(120, second_parents=1)
    with pytest.warns(DataWarning, match=f"Fit again without `{next(iter(setting))}") as caught:
        false, missed = mistakes(box_keras.fit(hierarchy, epochs=0, **setting))
    count = f"{false + missed:,} facts are wrong ({false:,} false accepted, {missed:,} true missed)"
    assert count in str(caught[0].message)
    exact = box_keras.fit(hierarchy, epochs=0)
    assert mistakes(exact) == (0, 0)
    assert set(exact.metrics) == {"all_pairs", "seconds"}


def test_where_the_most_dimensions_that_are_chosen_fail_the_advice_is_twice_as_many():
    assert faithful._advice(Settings(), MAX_DIM, 1000, is_exact=False) == {"dim": 2 * MAX_DIM}


def test_a_refit_gets_advice_that_a_refit_can_follow():
    tree = numbered(10, [[at, 0] for at in range(1, 10)])
    space = box_keras.fit(tree, dim=2)
    with pytest.raises(InputError, match="did not hold.*Refit with `dim=4`"):
        box_keras.extend(space, crown(5), refit=True)
    assert mistakes(box_keras.extend(space, crown(5), refit=True, dim=4).space) == (0, 0)


def padded(hierarchy, n):
    """Adds entities without facts. Above 20,000 in all, only a sample of heads is measured."""
    return numbered(n, hierarchy.edges())


def test_a_count_from_a_sample_is_called_an_estimate():
    with pytest.warns(DataWarning, match="an estimated .* sample of 10,000 of the 20,001 heads"):
        box_keras.fit(padded(random_dag(120, second_parents=1), 20_001), dim=2, epochs=0)


def outside_the_samples(hierarchy, n):
    """Pads a hierarchy, and gives its entities numbers that neither sample of heads has."""
    numbers = np.setdiff1d(np.arange(n), all_pairs.head_samples(n, seed=0))
    return numbered(n, numbers[hierarchy.edges()])


def test_wrong_facts_that_a_sample_misses_are_still_told():
    with pytest.warns(DataWarning, match="did not hold") as caught:
        space = box_keras.fit(outside_the_samples(crown(5), 20_010), dim=2, epochs=0)
    assert space.metrics["all_pairs"]["is_a"]["f1"] == 100
    assert f"is_a: {len(list(space.wrong_facts(all_heads=True))):,} fact" in str(caught[0].message)
    with pytest.warns(DataWarning, match="may not hold every fact.* sample of 10,000 heads"):
        box_keras.fit(outside_the_samples(crown(5), 100_001), dim=2, epochs=0)


def test_a_samples_threshold_is_raised_for_the_heads_outside_it():
    space = box_keras.fit(outside_the_samples(chain(300), 20_300), dim=1)
    assert not list(space.wrong_facts(all_heads=True))


def test_a_head_too_wide_for_any_threshold_still_leaves_a_false_tail():
    """In one dimension, the root is one unit in 30,002 wider than its only child."""
    wide = numbered(30_002, [[1, 0], *([leaf, 1] for leaf in range(2, 30_002))])
    space = box_keras.fit(wide, dim=1)
    assert not space.ancestors(wide.names[0])
    assert not list(space.wrong_facts(all_heads=True))


def test_the_command_ends_with_the_count_in_its_own_words(tmp_path, capsys, brief_exports):
    hierarchy = random_dag(60, second_parents=1)
    rows = "".join(f"{a}\t{b}\n" for a, b in hierarchy.named(hierarchy.edges()))
    (tmp_path / "dag.tsv").write_text(rows)
    COMMAND.main([f"--data={tmp_path}/dag.tsv", f"--export_dir={tmp_path}/model", "--dim=1"])
    told, space = capsys.readouterr().err, box_keras.load(tmp_path / "model")
    count = f"{sum(mistakes(space))} facts are wrong"
    assert told.count(count) == 1
    assert count in told.splitlines()[-1]
    assert set(space.metrics) == {"all_pairs", "seconds"}
    assert "without --dim" in told.splitlines()[-1]
    space.settings["recipe"] = "annealed"
    words = shortfall_of(space, False, {}).words(has_run_dir=True)
    assert re.search(f"{count}.*without `recipe`.*new `run_dir`", words)


@pytest.mark.parametrize("width", [1, 10], ids=["chain", "layers"])
def test_a_closure_past_the_limit_is_refused_before_any_layout(width, monkeypatch):
    edges = [
        [at, at - at % width - 1 - (at + k) % width] for at in range(width, 16_000) for k in (0, 1)
    ]
    monkeypatch.setattr("box_keras.training.recipes.faithful.Nesting", None)
    with pytest.raises(InputError, match="more than 100,000,000 pairs"):
        box_keras.fit(numbered(16_000, edges))


def test_input_that_is_no_hierarchy():
    with pytest.raises(InputError, match="Hierarchy.from_edges"):
        box_keras.fit([("a", "b")])
    with pytest.raises(InputError, match="nothing to embed"):
        box_keras.fit(numbered(2, [[0, 0]]))


@pytest.mark.parametrize(
    ("data", "dim", "least"),
    [("hypernym", None, 99.9), ("hypernym", 5, 99), ("meronym", None, 99.9)],
)
def test_wordnet(data, dim, least):
    with pytest.warns(DataWarning, match="did not hold") if dim else contextlib.nullcontext():
        space = box_keras.fit(box_keras.read_hierarchy(f"wordnet:{data}"), dim=dim)
    assert dim or space.dim <= 16
    assert space.metrics["all_pairs"][space.relations[0]]["f1"] >= least


@pytest.mark.filterwarnings("ignore:.*cycle:box_keras.DataWarning")
def test_real_hierarchies(data_dir):
    for name in json.loads((data_dir / "hierarchies/expected.json").read_text()):
        space = box_keras.fit(box_keras.read_hierarchy(data_dir / "hierarchies" / name))
        assert min(row["f1"] for row in space.metrics["all_pairs"].values()) >= 99.5, name
