import os
from pathlib import Path

import pytest
from hypothesis import settings

from box_keras.data.text import files
from box_keras.errors import InputError

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name not in ("test_jax_backend.py", "test_strategies.py"))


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
