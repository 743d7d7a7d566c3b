import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

import box_keras
from box_keras import Hierarchy, InputError
from box_keras.export import record, versions
from tests.samples import vehicles


@pytest.fixture(scope="module")
def space():
    plain = vehicles()
    labels = [
        {"car": "Auto", "door": "shared", "roof": "shared"}.get(name, "") for name in plain.names
    ]
    edges = {name: plain.edges(name) for name in plain.relations}
    return box_keras.fit(
        Hierarchy(plain.names, edges, labels=labels, definitions=plain.names), seed=5
    )


@pytest.fixture(scope="module")
def exported(space, tmp_path_factory):
    return space.export(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def serve(exported):
    loaded = tf.saved_model.load(str(exported))

    def call(head, relation, tail):
        inputs = {"head": head, "relation": relation, "tail": tail}
        outputs = loaded.signatures["serving_default"](
            **{k: tf.constant(v, tf.string) for k, v in inputs.items()}
        )
        return {name: values.numpy() for name, values in outputs.items()}

    return call


def test_every_served_answer_is_the_spaces(space, serve):
    facts = [(a, r, b) for a in space.names for r in space.relations for b in space.names]
    heads, relations, tails = zip(*facts, strict=True)
    served = serve(heads, relations, tails)
    assert {name: (values.dtype.name, values.shape) for name, values in served.items()} == {
        "probability": ("float32", (512,)),
        "holds": ("bool", (512,)),
        "known": ("bool", (512,)),
    }
    np.testing.assert_allclose(
        served["probability"], space.probability(heads, tails, relations), atol=1e-5
    )
    assert np.array_equal(served["holds"], space.holds(heads, tails, relations))
    assert served["known"].all()


def test_an_unknown_name_spoils_only_its_own_row(serve):
    served = serve(
        ["Auto", "nope", "car", "car", "shared", "", "nope"],
        ["is_a", "is_a", "nope", "is_a", "is_a", "is_a", "is_a"],
        ["vehicle", "vehicle", "vehicle", "nope", "barrier", "vehicle", "nope"],
    )
    for values in served.values():
        assert values.tolist() == [1, 0, 0, 0, 0, 0, 0]


def test_empty_and_unequal_batches(serve):
    assert serve([], [], [])["probability"].shape == (0,)
    with pytest.raises(tf.errors.InvalidArgumentError, match="must have the same length"):
        serve(["car", "sedan"], ["is_a"], ["vehicle", "car"])


def test_it_runs_in_tensorflow_alone_and_without_the_stored_edges(exported, tmp_path):
    shutil.copytree(exported, tmp_path / "1", ignore=shutil.ignore_patterns("assets.extra"))
    code = """
import sys
sys.modules["box_keras"] = None
import tensorflow as tf
model = tf.saved_model.load("1")
inputs = dict(head=["coupé", "door"], relation=["has_part"] * 2, tail=["door", "coupé"])
served = model.signatures["serving_default"](**{k: tf.constant(v) for k, v in inputs.items()})
print(served["holds"].numpy())
"""
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.stdout.strip() == "[ True False]", result.stderr


def test_load_gives_everything_back(space, exported):
    again = box_keras.load(exported.parent)
    assert np.array_equal(again.model.get_weights()[0], space.model.get_weights()[0])
    for field in ("thresholds", "settings", "metrics"):
        assert getattr(again, field) == getattr(space, field)
    for field in ("names", "labels", "definitions", "relations", "transitive"):
        assert getattr(again.hierarchy, field) == getattr(space.hierarchy, field)
    assert np.array_equal(again.hierarchy.containment_graph(), space.hierarchy.containment_graph())
    summary = json.loads((exported / "assets.extra/box_keras.json").read_text())
    assert (summary["format_version"], summary["settings"]["seed"]) == (1, 5)
    stored = [
        shape
        for _, shape in tf.train.list_variables(str(exported / "variables/variables"))
        if shape
    ]
    assert stored == [[32, 2, space.dim]]


def test_versions_count_up_and_a_failed_export_leaves_nothing(space, tmp_path, monkeypatch):
    (tmp_path / "9").mkdir()
    assert space.export(tmp_path) == versions.newest(tmp_path) == tmp_path / "10"
    monkeypatch.setattr(record.Record, "write", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        space.export(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"9", "10"}
    with pytest.raises(InputError, match="Give the folder above it"):
        space.export(tmp_path / "10")


def test_drafts_published_at_once_get_versions_of_their_own(tmp_path):
    def publish(number):
        with versions.draft(tmp_path) as draft:
            (draft / "content").write_text(str(number))
            return versions.publish(draft, tmp_path)

    with ThreadPoolExecutor(8) as pool:
        published = list(pool.map(publish, range(40)))
    assert [int((path / "content").read_text()) for path in published] == list(range(40))
    assert versions.versions(tmp_path) == list(range(1, 41))


@pytest.mark.parametrize(
    "file",
    [
        "assets.extra/box_keras.json",
        "assets.extra/hierarchy.json.gz",
        "variables/variables.index",
        "variables/variables.data-00000-of-00001",
    ],
)
def test_a_truncated_export_is_refused(exported, tmp_path, file):
    path = shutil.copytree(exported, tmp_path / "1") / file
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 4])
    with pytest.raises(InputError, match="is damaged"):
        box_keras.load(tmp_path)


def test_a_newer_format_and_a_missing_folder_are_refused(space, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="does not exist"):
        box_keras.load(tmp_path / "nowhere")
    with monkeypatch.context() as future:
        future.setattr(record, "FORMAT_VERSION", 2)
        space.export(tmp_path)
    with pytest.raises(InputError, match="has format 2.*Upgrade"):
        box_keras.load(tmp_path)
