import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from lowlevel import Store

# Seeded, so that CI is repeatable. HYPOTHESIS_PROFILE=long searches afresh and for longer.
_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=60, **_COMMON)
settings.register_profile("long", max_examples=2000, **_COMMON)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_configure(config):
    # For tests/deployment/stack.py, which moves the `store` fixture to PostgreSQL and S3.
    config.addinivalue_line("markers", "sqlite: keeps its SQLite catalog and local folder on any stack")
    config.addinivalue_line("markers", "local_disk: keeps its data in a local folder on any stack")


@pytest.fixture(scope="session", autouse=True)
def no_warm_spark(tmp_path_factory):
    """A developer's own `lowlevel spark start` must not capture the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOWLEVEL_SPARK_STATE", str(tmp_path_factory.mktemp("spark-state")))
        yield


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "store") as created:
        yield created


@pytest.fixture(scope="session")
def spark(no_warm_spark):
    from lowlevel.engines.spark.startup.launch import get_session

    return get_session({})


@pytest.fixture
def blocks():
    """For `with` blocks that last until the test ends."""
    with ExitStack() as opened:
        yield opened
