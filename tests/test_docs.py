"""Runs the code blocks of the README and the manual, by the rules in CONTRIBUTING.md."""

import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from box_keras.space.export import versions
from tests.serving import assert_same_json, rest_answer

ROOT = Path(__file__).parents[1]
FIRST_STEPS = [ROOT / "README.md", ROOT / "docs/quickstart.md", *ROOT.glob("docs/tutorials/*.md")]
PAGES = sorted({*FIRST_STEPS, *ROOT.glob("docs/*.md")})
RUNNABLE = [
    page
    for page in PAGES
    if re.search(r"```(sh|python)\n", page.read_text())
    and page.name != "serving.md"  # its examples need a server: see test_tf_serving.py
]
_NEEDS_THE_ENCODER = re.compile(r"box-keras (place|report|audit)|=classifier|fit_classifier\(")
_SETS_UP = re.compile(r"python3.11 -m venv |source |(\.venv/bin/)?(pip install|pytest) ")
_DECIMAL = r"(\d+\.\d+(?:e-\d+)?)"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks_of(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)


def assert_shows(printed, shown, is_whole):
    """Spaces do not count, a decimal may be 0.1 off, and `...` stands for anything."""
    pattern = "".join(
        r"(\d+(?:\.\d+)?(?:e-\d+)?)" if at % 2 else re.escape(part)
        for at, part in enumerate(re.split(_DECIMAL, " ".join(shown.split())))
    )
    match = re.fullmatch if is_whole else re.search
    found = match(pattern.replace(re.escape("..."), ".*?"), " ".join(printed.split()))
    assert found, f"The page shows\n{shown}\nbut this was printed:\n{printed}"
    expected = list(map(float, re.findall(_DECIMAL, shown)))
    assert list(map(float, found.groups())) == pytest.approx(expected, abs=0.1), printed


def run_line(line):
    """A trainer gets a process of its own, with XLA as users have it. Unoptimised, it is slow."""
    program, *words = shlex.split(line)
    if program == "box-keras":
        importlib.import_module(f"trainers.{words[0]}").COMMAND.main(words[1:])
    elif program.endswith("python"):
        own = {"XLA_FLAGS": "", "TF_NUM_INTRAOP_THREADS": "0", "PYTHONPATH": str(ROOT)}
        result = subprocess.run(
            [sys.executable, *words], env=os.environ | own, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        sys.stdout.write(result.stdout)
    else:  # test_packaging.py tests the install
        assert _SETS_UP.match(line), f"No test runs {line}"


def run_shell(block):
    if request := re.fullmatch(r"curl \S+/models/(\w+):predict -d '(.*)'\n", block, re.DOTALL):
        version = versions.newest(f"saved_models/{request[1]}").resolve()
        json.dump(rest_answer(version, json.loads(request[2])), sys.stdout)
    else:
        for line in re.split(r"\n| && ", block.replace("\\\n", "").strip()):
            run_line(line)


@pytest.mark.parametrize("page", RUNNABLE, ids=name_of)
def test_a_pages_examples_run(page, tmp_path, monkeypatch, capsys, request):
    for folder in "examples", "saved_models/demo":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    if page not in FIRST_STEPS:  # the others never run what they export
        request.getfixturevalue("brief_exports")
    names, before = {}, None
    for kind, block in blocks_of(page):
        if _NEEDS_THE_ENCODER.search(block) and "--encoder=none" not in block:
            request.getfixturevalue("encoder_files")
        printed = capsys.readouterr().out
        if kind == "python":
            exec(block, names)
        elif kind == "sh":
            run_shell(block)
        elif kind == "text":
            assert_shows(printed, block, is_whole=before == "python")
        elif kind == "json" and printed:
            assert_same_json(json.loads(printed), json.loads(block), within=0.05)
        before = kind


@pytest.mark.parametrize("page", sorted(FIRST_STEPS), ids=name_of)
def test_the_first_steps_leave_only_docker_untested(page):
    skipped = [
        block for kind, block in blocks_of(page) if kind not in ("python", "sh", "text", "json")
    ]
    assert all(block.startswith("docker run") for block in skipped)


def test_links_between_the_plain_files_lead_somewhere():
    others = "CHANGELOG.md", "CONTRIBUTING.md", "saved_models/README.md"
    for page in [*PAGES, *(ROOT / name for name in others)]:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for target, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', prose):
            text = (page.parent / target if target else page).read_text(errors="replace")
            titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles
            ], (page.name, anchor)
