"""With no GPU at hand, the CPU stands in for one."""

import itertools
import json

import numpy as np
import pytest

from trainers import check_gpu
from trainers.gpu_check import steps
from trainers.gpu_check.comparison import Outcome


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(check_gpu, "_gpu", lambda _: check_gpu.Gpu("a stand-in", "cpu:0"))


def test_it_compares_the_layers_and_the_step_and_prints_speeds(run, stand_in, monkeypatch):
    monkeypatch.setattr(steps, "STEPS", {"touched rows": steps.STEPS["touched rows"]})
    printed = run("check_gpu", "--data=wordnet:mammals", "--json")
    rows = json.loads(printed.out)
    assert [row["agrees"] for row in rows] == [None, True] * 3
    assert all(row["pairs_a_second"] > 0 for row in rows)
    assert "a stand-in agrees with the CPU" in printed.err


@pytest.mark.parametrize(
    ("gpu", "second", "message"),
    [(True, 1.01, "differs from the CPU"), (True, np.nan, "differs"), (False, 1, "sees no GPU")],
)
def test_it_fails_unless_a_gpu_agrees(gpu, second, message, stand_in, monkeypatch, capsys):
    values = itertools.chain([1.0], itertools.repeat(second))
    work = {"sums": lambda: Outcome([np.ones(2), np.full(3, next(values))], lambda: 1)}
    monkeypatch.setattr(check_gpu, "_works", lambda *_: work)
    if not gpu:
        monkeypatch.setattr(check_gpu, "_gpu", lambda _: None)
    with pytest.raises(SystemExit, match="1"):
        check_gpu.COMMAND.main([])
    assert message in capsys.readouterr().err
