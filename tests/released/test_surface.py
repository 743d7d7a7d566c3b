"""A program written against a release keeps working. The surface may grow, and never shrinks."""

import json
from pathlib import Path

import pytest

from tests.released.surface import surface

_POSITIONAL = "POSITIONAL_OR_KEYWORD"


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("*/surface.json")), ids=lambda path: path.parent.name
)
def released(request):
    return json.loads(request.param.read_text())


def test_every_call_still_fits(released):
    now = surface()["python"]
    for name, old in released["python"].items():
        assert name in now
        assert [one for one in old if one not in now[name]] == [], name
        before, after = (
            [one for one in some if one[1] == _POSITIONAL] for some in (old, now[name])
        )
        assert after[: len(before)] == before, name
        required = [one for one in now[name] if len(one) == 2 and not one[1].startswith("VAR_")]
        assert [one for one in required if one not in old] == [], name


def test_every_flag_keeps_its_type_its_default_and_its_choices(released):
    now = surface()["commands"]
    for command, old in released["commands"].items():
        for name, (kind, default, *choices) in old.items():
            assert now[command][name][:2] == [kind, default], (command, name)
            assert set(choices) <= set(now[command][name][2:]), (command, name)
