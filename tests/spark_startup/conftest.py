import pytest

from tests.spark_startup.projects import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
