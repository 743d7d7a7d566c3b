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


def documented_rest_calls():
    """Each request body in the docs, and the response that is shown for it."""
    calls = re.findall(r"-d '(.*?)'\n```\n```json\n(.*?)```", PAGE, re.DOTALL)
    assert len(calls) == PAGE.count(":predict")
    return [(json.loads(body), json.loads(response)) for body, response in calls]


def run_documented_grpc_calls(port):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code.replace("localhost:8500", f"127.0.0.1:{port}"), {})
