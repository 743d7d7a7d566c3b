import os
import subprocess
import sys
from pathlib import Path


def test_the_layer_and_model_tests_pass_on_jax():
    check = "import keras, pytest; assert keras.backend.backend() == 'jax'; exit(pytest.main())"
    suites = ["tests/geometry", "tests/layers", "tests/test_models.py"]
    result = subprocess.run(
        [sys.executable, "-c", check, "-q", "-p", "no:cacheprovider", *suites],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"KERAS_BACKEND": "jax", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
