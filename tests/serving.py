"""Ways to ask an export as a server would."""

import functools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "saved_models/demo"
PAGE = (ROOT / "docs/serving.md").read_text()


def oldest_library():
    """The folder of an older TensorFlow's C++ library, or None for the installed one."""
    return os.environ.get("BOX_KERAS_OLDER_TENSORFLOW")


@functools.cache
def _cc_loader(library):
    """One process for each library. It ends when this one does, and so closes its input."""
    command = [sys.executable, ROOT / "scripts/cc_loader.py", *filter(None, [library])]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def through_cc_loader(version, requests, library=None):
    if sys.platform != "linux":
        pytest.skip("the C++ library is loaded by its name on Linux")
    process = _cc_loader(library)
    print(json.dumps([str(version), *requests]), file=process.stdin, flush=True)
    if not (line := process.stdout.readline()):
        _cc_loader.cache_clear()
        pytest.fail(f"The C++ loader ended with status {process.wait()}.")
    return json.loads(line)


def through_python(loaded, signature, **inputs):
    tensors = {name: tf.constant(texts, tf.string) for name, texts in inputs.items()}
    return {name: out.numpy() for name, out in loaded.signatures[signature](**tensors).items()}


def rest_answer(version, body):
    """Answers the body of a REST request through the C++ loader, by row if it asks by row."""
    rows = body.get("instances")
    inputs = {key: [row[key] for row in rows] for key in rows[0]} if rows else body["inputs"]
    (answer,) = through_cc_loader(version, [body | {"inputs": inputs}], oldest_library())["answers"]
    if not rows:
        return answer
    columns = answer["outputs"]
    by_row = zip(*columns.values(), strict=True)
    return {"predictions": [dict(zip(columns, row, strict=True)) for row in by_row]}


def assert_same_json(found, shown, within=1e-3):
    """The docs cut a padded list short with "...", and round."""
    if isinstance(shown, dict):
        assert found.keys() == shown.keys()
        for key in shown:
            assert_same_json(found[key], shown[key], within)
    elif isinstance(shown, list):
        kept = [one for one in shown if one != "..."]
        assert len(found) == len(kept) or kept != shown
        for pair in zip(found, kept, strict=False):
            assert_same_json(*pair, within)
    else:
        assert found == pytest.approx(shown, abs=within)


def documented_rest_calls():
    """Each request body in the docs, and the response that is shown for it."""
    calls = re.findall(r"-d '(.*?)'\n```\n```json\n(.*?)```", PAGE, re.DOTALL)
    assert len(calls) == PAGE.count(":predict")
    return [(json.loads(body), json.loads(response)) for body, response in calls]


def run_documented_grpc_calls(port):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code.replace("localhost:8500", f"127.0.0.1:{port}"), {})
