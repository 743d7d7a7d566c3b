"""Runs the examples in the README, the docs and the docstrings."""

import doctest
import importlib
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import box_keras

ROOT = Path(__file__).parents[1]
PAGES = [
    "README.md",
    "docs/asking.md",
    "docs/baselines.md",
    "docs/checkpoints.md",
    "docs/extending.md",
    "docs/labels.md",
    "docs/layers.md",
    "docs/paper-recipe.md",
    "docs/placing.md",
    "docs/plots.md",
    "docs/relations.md",
    "docs/report.md",
    "docs/saved-model.md",
    "docs/search.md",
    "docs/speed.md",
    "docs/tensorboard.md",
]
WITH_EXAMPLES = [
    path for path in sorted((ROOT / "box_keras").rglob("*.py")) if ">>> " in path.read_text()
]


def run_command(line):
    _, name, *arguments = shlex.split(line)
    importlib.import_module(f"trainers.{name}").COMMAND.main(arguments)


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_examples_run(page, tmp_path, monkeypatch, capsys, request):
    """A `text` block straight after a command is what that command must print."""
    if page == "docs/placing.md":
        request.getfixturevalue("encoder_files")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "saved_models/demo", tmp_path / "saved_models/demo")
    monkeypatch.chdir(tmp_path)
    names, ran = {}, 0
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if kind == "text":
            assert block in capsys.readouterr().out
        elif kind == "python":
            exec(block, names)
            ran += 1
        else:
            for line in re.findall(r"box-keras \w+ .*", block):  # installing has a test of its own
                run_command(line)
                ran += 1
    assert ran


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_a_docstrings_examples_run(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed


def test_the_reference_has_every_public_name_with_its_own_arguments():
    rows = re.findall(r"^\| `(\w+)(?:\((.*?)\))?` \|", (ROOT / "docs/api.md").read_text(), re.M)
    assert sorted(name for name, _ in rows) == sorted(box_keras.__all__)
    for name, arguments in filter(all, rows):
        parameters = inspect.signature(getattr(box_keras, name)).parameters
        assert set(re.findall(r"\w+", arguments)) <= set(parameters), name


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            text = (page.parent / target if target else page).read_text(errors="replace")
            titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles
            ]
