"""Installs the package as users do, and runs it away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ["box_keras", "trainers", "setup.cfg", "pyproject.toml", "README.md", ".gitignore"]


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_in(folder):
    found = (path for name in SOURCES[:2] for path in (folder / name).rglob("*"))
    return {path.relative_to(folder) for path in found if path.is_file() and path.suffix != ".pyc"}


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_runs_fit(way, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    pip = [sys.executable, "-m", "pip"]
    if way == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        for words in (
            "init",
            "add .",
            "-c user.name=test -c user.email=test@example.com commit -m copy",
        ):
            run("git", *words.split(), cwd=source)
        package = f"git+{source.as_uri()}"
    run(*pip, "install", "--no-deps", "--no-compile", "--target", site, package)
    shutil.rmtree(source)

    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = run(
        sys.executable, "-c", "import box_keras, trainers; print(box_keras, trainers)", **away
    )
    assert where.count(str(site)) == 2
    assert files_in(site) == files_in(ROOT)
    if way == "git":  # the same files, so one run stands for both
        return
    flags = [
        "--flagfile=trainers/configs/paper_hypernym.flags",
        "--data=wordnet:mammals",
        "--epochs=2",
    ]
    result = json.loads(run(site / "bin/box-keras", "fit", *flags, "--json", **away))
    assert result["settings"]["recipe"] == "paper"
    assert (tmp_path / result["export"] / "saved_model.pb").is_file()
