"""Runs the `>>>` examples in the docstrings. Every public name must have one."""

import doctest
import importlib
import re
from pathlib import Path

import keras
import numpy as np
import pytest

import box_keras

ROOT = Path(__file__).parents[1]
NEEDS_THE_ENCODER = re.compile(r"\b(TextEncoder|fit_classifier|Placer|audit)\(")
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "box_keras").rglob("*.py"))
    if ">>> " in path.read_text()
]


@pytest.fixture
def run(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(test):
        source = "".join(example.source for example in test.examples)
        if NEEDS_THE_ENCODER.search(source) and "encoder=" not in source:
            request.getfixturevalue("encoder_files")
        if ".export(" in source:
            request.getfixturevalue("brief_exports")
        report = []
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        failed, _ = doctest.DocTestRunner(optionflags=flags).run(test, out=report.append)
        assert not failed, "".join(report)

    return run


@pytest.mark.parametrize("name", box_keras.__all__)
def test_a_public_name_has_an_example_that_runs(name, run):
    """The example gets only the imports that the API reference tells its readers to make."""
    names = {one: getattr(box_keras, one) for one in box_keras.__all__}
    names |= {"keras": keras, "np": np, "ops": keras.ops}
    test = doctest.DocTestParser().get_doctest(names[name].__doc__ or "", names, name, None, 0)
    assert test.examples, f"Give {name} an example, in lines that start with >>>."
    assert any(example.want for example in test.examples), "The example shows no result."
    run(test)


def test_the_other_examples_run(run):
    found = (doctest.DocTestFinder().find(importlib.import_module(name)) for name in MODULES)
    tests = [test for some in found for test in some if test.examples]
    others = [test for test in tests if test.name.rpartition(".")[2] not in box_keras.__all__]
    assert others
    for test in others:
        run(test)
