"""A pytest plugin that runs any of the tests, unchanged, on real servers.

    pytest -p tests.deployment.stack --stack postgres tests/contract tests/store

Every store that a test creates gets a PostgreSQL catalog. From `s3` on, that of the `store` and `scenario` fixtures
also keeps its data in a bucket. With `cluster`, Spark is a master with two workers.
"""

import pytest

from tests.deployment import servers


def pytest_addoption(parser):
    parser.addoption("--stack", choices=("postgres", "s3", "cluster"), default="postgres", help="Where stores are.")


def use_s3(patch):
    for name, value in (servers.aws_variables(f"http://{servers.HOST}:1") | servers.spark_variables()).items():
        patch.setenv(name, value)
    patch.delenv("AWS_PROFILE", raising=False)
    for name, value in servers.aws_variables(servers.s3().endpoint).items():
        patch.setenv(name, value)


def cluster_session():
    from lowlevel.engines.spark.startup import launch

    if launch.get_session(servers.cluster().settings()).sparkContext.master != servers.cluster().url:
        launch.stop()
    return launch.get_session(servers.cluster().settings())


@pytest.fixture(scope="session", autouse=True)
def stack(request):
    chosen = request.config.getoption("--stack")
    with pytest.MonkeyPatch.context() as patch:
        if chosen != "postgres":
            use_s3(patch)
        if chosen == "cluster":
            cluster_session()
        yield chosen


@pytest.fixture(autouse=True)
def stores_on_the_stack(stack, request, tmp_path, monkeypatch):
    from lowlevel import Store

    if request.node.get_closest_marker("sqlite"):
        return
    create = Store.create
    in_bucket = stack != "postgres" and not request.node.get_closest_marker("local_disk")

    def create_there(location, catalog=None, **rest):
        if catalog is None:
            catalog = servers.postgres().new_catalog()
            monkeypatch.setenv("LOWLEVEL_CATALOG", catalog)
            if in_bucket and location == tmp_path / "store":
                location = servers.s3().new_location()
        return create(location, catalog, **rest)

    monkeypatch.setattr(Store, "create", create_there)
