"""What a release stored opens whole, and gives the answers that it gave then."""

import json
import shutil
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

import box_keras
from tests.released import cases
from tests.released.write import printed
from tests.serving import through_python


@pytest.fixture(
    scope="module",
    params=sorted(Path(__file__).parent.glob("*/stored.tar.xz")),
    ids=lambda path: path.parent.name,
)
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(request.param, folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def answers(stored):
    return json.loads((stored / "answers.json").read_text())


@pytest.mark.parametrize("name", cases.EXPORTS)
def test_an_export_loads(name, stored, answers):
    found = cases.answers_of(box_keras.load(stored / "exports" / name))
    expected = answers["exports"][name]
    np.testing.assert_allclose(found.pop("probability"), expected["probability"], atol=1e-5)
    assert found == {key: expected[key] for key in found}


@pytest.mark.parametrize("name", ["derived", "transe"])
def test_its_next_version_keeps_the_signatures_and_the_stored_names(name, stored, answers):
    first, expected = stored / "exports" / name / "1", answers["exports"][name]
    space = box_keras.load(first)
    second = space.export(stored / "again" / name)
    served = tf.saved_model.load(str(second))
    assert expected["signatures"].items() <= cases.signatures_of(served).items()
    head, relation, tail = cases.facts_of(space.hierarchy)
    found = through_python(served, "serving_default", head=head, relation=relation, tail=tail)
    np.testing.assert_allclose(found["probability"], expected["probability"], atol=1e-5)
    (old, old_variables), (new, new_variables) = (
        (
            json.loads((version / "assets.extra/box_keras.json").read_text()),
            [name for name, _ in tf.train.list_variables(str(version / "variables/variables"))],
        )
        for version in (first, second)
    )
    assert (new["architecture"], new_variables) == (old["architecture"], old_variables)


@pytest.mark.parametrize("name", [*cases.EXPORTS, "composed", "composed_gumbel", "head"])
def test_a_keras_file_loads(name, stored, answers):
    model = keras.models.load_model(stored / "keras" / f"{name}.keras")
    np.testing.assert_allclose(cases.outputs_of(model), answers["keras"][name], 1e-5, 1e-5)
    if name in ("composed", "poincare"):
        assert int(model.optimizer.iterations) == 1
        assert isinstance(model.loss, box_keras.BoxLoss)


@pytest.mark.filterwarnings("ignore:Dim . did not hold")
@pytest.mark.parametrize("name", cases.RUNS)
def test_a_checkpoint_resumes_to_the_same_model(name, stored, answers):
    steps, expected = [], answers["runs"][name]
    space = box_keras.fit(
        cases.TANGLED, run_dir=stored / "runs" / name, progress=steps.append, **cases.RUNS[name]
    )
    assert [[one.stage, one.step] for one in steps] == expected["steps_left"]
    for found, weight in zip(space.model.get_weights(), expected["weights"], strict=True):
        np.testing.assert_allclose(found, weight, rtol=1e-3, atol=1e-4)


def test_a_search_is_not_made_again(stored, answers, monkeypatch):
    monkeypatch.chdir(stored)
    files = [Path("search", name) for name in ("search.json", "best.flags")]
    before = [path.read_text() for path in files]
    assert printed("search", *cases.SEARCH, "--search_dir=search") == answers["search"]
    assert [path.read_text() for path in files] == before


def test_a_run_record_is_not_made_again(stored, answers):
    found = printed("reproduce", *cases.REPRODUCE, f"--output_dir={stored / 'paper'}")["cells"]
    (done,) = (cell for cell in answers["reproduce"] if cell["test_f1"])
    assert done in found
    assert not (stored / "paper/models").exists()
