import json
import subprocess
import sys
from pathlib import Path

import pytest

import box_keras
from tests.samples import vehicles
from trainers.plot import COMMAND

EARLY_MISTAKES = [
    ([], "There is no figure"),
    (["circles"], "Start with one of: boxes, volumes"),
    (["boxes"], "Write: boxes ENTITY"),
    (["volumes", "car"], "takes no names"),
    (["volumes", "--parents=1"], "--parents is for boxes"),
    (["volumes", "--titel=A"], "Did you mean: title"),
    (["boxes", "car", "--dims=0,x"], "two different dimensions"),
    (["boxes", "car", "--dims=0,0,1"], "two different dimensions"),
    (["volumes", "--output="], "--output is required"),
    (["volumes", "--output=a.gif"], ".png, .svg or .pdf"),
    (["volumes", "--output=nowhere/a.png"], "Cannot write to nowhere/a.png"),
    (["volumes", "--output=folder.png"], "no writable file"),
    (["volumes"], "nowhere does not exist"),
]


@pytest.fixture(scope="module")
def model_flag(tmp_path_factory):
    return f"--model_dir={box_keras.fit(vehicles()).export(tmp_path_factory.mktemp('plot'))}"


def test_boxes(model_flag, tmp_path, capsys):
    flags = "--relations=has_part", "--parents=1", "--dims=2,0", "--title=In $ and $", "--json"
    COMMAND.main([model_flag, f"--output={tmp_path}/a.svg", *flags, "boxes", "door"])
    result = json.loads(capsys.readouterr().out)
    assert result["dims"] == [2, 0]
    assert [(box["name"], box["relation"], box["role"]) for box in result["boxes"]] == [
        ("barrier", "has_part", "parent"),
        ("door", "has_part", "named"),
        ("car door", "has_part", "child"),
    ]
    assert "In $ and $" in Path(result["output"]).read_text()


def test_volumes(model_flag, tmp_path, capsys):
    COMMAND.main([model_flag, f"--output={tmp_path}/a.png", "--bins=5", "--json", "volumes"])
    result, n = json.loads(capsys.readouterr().out), vehicles().n_entities
    assert {name: sum(some) for name, some in result["counts"].items()} == {
        "is_a": n,
        "has_part": n,
    }
    assert len(result["log10_edges"]) == 6
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def test_an_unknown_name_writes_nothing(model_flag, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        COMMAND.main([model_flag, f"--output={tmp_path}/a.png", "boxes", "sedam"])
    assert "Did you mean 'sedan'" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_help_and_early_mistakes_do_not_import_tensorflow(tmp_path):
    code = """
import contextlib, json, sys
sys.path.insert(0, sys.argv[1])
from trainers.plot import COMMAND
COMMAND.main(["--help"])
assert "matplotlib" not in sys.modules
for words, _ in json.loads(sys.argv[2]):
    with contextlib.suppress(SystemExit):
        COMMAND.main(["--model_dir=nowhere", "--output=a.png", *words])
assert not {"tensorflow", "keras"} & set(sys.modules)
"""
    (tmp_path / "folder.png").mkdir()
    arguments = [sys.executable, "-c", code, Path(__file__).parents[2], json.dumps(EARLY_MISTAKES)]
    result = subprocess.run(arguments, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "--siblings" in result.stdout
    for line, (_, message) in zip(result.stderr.splitlines(), EARLY_MISTAKES, strict=True):
        assert line.startswith("error: ")
        assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["folder.png"]
