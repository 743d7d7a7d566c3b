import gc
import os
from pathlib import Path

import filelock
import pytest
from hypothesis import settings

from box_keras.data.text import files
from box_keras.errors import InputError
from trainers import reproduce

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# Most programs here run for less time than XLA takes to optimise them. Tests that are marked
# `optimised` get XLA as users have it, in a process of their own: see test_lanes.py.
os.environ.setdefault(
    "XLA_FLAGS",
    "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true "
    "--xla_cpu_opt_preset=CPU_OPT_PRESET_FAST_COMPILE "
    "--xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters",
)
gc.set_threshold(100_000, 20, 20)  # tracing makes objects by the million, and each pass is slow

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

_LONGEST = ("test_lanes.py", "test_reproduce.py", "test_strategies.py", "test_docs.py")


def pytest_collection_modifyitems(config, items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    if not config.option.markexpr and any(item.name == "test_on_optimised_xla" for item in items):
        items[:] = [item for item in items if not item.get_closest_marker("optimised")]
    items.sort(key=lambda item: item.path.name not in _LONGEST)
    gc.freeze()


@pytest.fixture(scope="session")
def data_dir():
    """The folder of third-party data: `wordnet_split/` and `hierarchies/`."""
    folder = os.environ.get("BOX_KERAS_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("BOX_KERAS_TEST_DATA does not name a folder of third-party data")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["BOX_KERAS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def encoder_files():
    """The default text encoder's files, which the Hugging Face hub has to provide once."""
    try:
        return files.encoder_files(files.DEFAULT_ENCODER)
    except InputError as error:
        if os.environ.get("BOX_KERAS_REQUIRE_HUB"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def quick(tmp_path_factory):
    """The folder of `reproduce --quick`, with a model of every method. All workers share it."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "quick"
    with filelock.FileLock(f"{folder}.lock"):
        if not (folder / "quick_tables.md").exists():
            reproduce.COMMAND.main(["--quick", f"--output_dir={folder}"])
    return folder
