import pytest

from lowlevel import Store
from lowlevel.testing import Scenario


@pytest.fixture(scope="session", autouse=True)
def no_warm_spark(tmp_path_factory):
    """A developer's own `lowlevel spark start` must not capture the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOWLEVEL_SPARK_STATE", str(tmp_path_factory.mktemp("spark-state")))
        yield


@pytest.fixture
def scenario(tmp_path):
    with Store.create(tmp_path / "store") as store:
        yield Scenario(store)
