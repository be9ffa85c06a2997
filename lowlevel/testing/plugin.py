"""Fixtures for pytest. It loads this module in every project, so whatever costs time is imported on first use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from lowlevel.store.store import Store
    from lowlevel.testing.scenario import Scenario


@pytest.fixture
def lowlevel_store(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Store]:
    """A new, empty store in a temporary folder, which is closed after the test."""
    from lowlevel.store.store import Store

    with Store.create(tmp_path_factory.mktemp("store")) as store:
        yield store


@pytest.fixture(scope="session")
def lowlevel_spark() -> SparkSession:
    """The Spark session that all builds of this test run share."""
    from lowlevel.engines.spark.startup.launch import get_session

    return get_session({})


@pytest.fixture
def scenario(lowlevel_store: Store) -> Scenario:
    """A `Scenario` in `lowlevel_store`, to change inputs, build and check the outputs."""
    from lowlevel.testing.scenario import Scenario

    return Scenario(lowlevel_store)
