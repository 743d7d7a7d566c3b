"""Runs the tests that need a process with other settings."""

import os
import subprocess
import sys
from pathlib import Path


def run_tests(*arguments, first="pass", **environment):
    code = (
        f"import gc; gc.set_threshold(100_000); import keras, pytest; {first}; exit(pytest.main())"
    )
    result = subprocess.run(
        [sys.executable, "-c", code, "-q", "-p", "no:cacheprovider", *arguments],
        cwd=Path(__file__).parents[1],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]


def test_on_jax():
    suites = "tests/geometry", "tests/layers", "tests/test_models.py"
    run_tests(*suites, first="assert keras.backend.backend() == 'jax'", KERAS_BACKEND="jax")


def test_on_optimised_xla():
    run_tests("-m", "optimised", XLA_FLAGS="", TF_NUM_INTRAOP_THREADS="0")
