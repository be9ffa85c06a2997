import pytest

from lowlevel import Store
from tests.deployment import servers
from tests.deployment.relay import Relay
from tests.deployment.stack import use_s3


def pytest_runtest_setup(item):
    # Skipping here, and not in a fixture, gives one line in the summary for all of them.
    if {"postgres", "s3"}.intersection(item.fixturenames):
        servers.installed()


@pytest.fixture
def postgres():
    return servers.postgres()


@pytest.fixture
def catalog(postgres):
    return postgres.new_catalog()


@pytest.fixture
def s3(monkeypatch):
    use_s3(monkeypatch)
    return servers.s3()


@pytest.fixture
def shared(tmp_path, catalog):
    """A store on PostgreSQL and a local folder."""
    with Store.create(tmp_path / "shared", catalog) as store:
        yield store


@pytest.fixture
def lake(s3, catalog):
    """A store on PostgreSQL and S3."""
    with Store.create(s3.new_location(), catalog) as store:
        yield store


@pytest.fixture
def relay(s3):
    with Relay(s3.port) as relay:
        yield relay


@pytest.fixture
def relayed(s3, catalog, relay):
    """A store whose S3 traffic passes through `relay`. Only its options say so, and not the AWS variables."""
    with Store.create(s3.new_location(), catalog, options={"endpoint": relay.endpoint}) as store:
        yield store
