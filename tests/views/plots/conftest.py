import pytest

import box_keras
from tests.samples import vehicles


@pytest.fixture(scope="session")
def joint():
    return box_keras.fit(vehicles())
