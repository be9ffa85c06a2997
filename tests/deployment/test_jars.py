"""Which jars Spark is started with for a store on S3. These tests need no server."""

import pytest

from lowlevel.engines.spark.s3a import with_jars

FOR_SPARK_3 = "org.apache.hadoop:hadoop-aws:3.3.4,org.apache.spark:spark-hadoop-cloud_2.12:3.5.6"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("SPARK_DIST_CLASSPATH", "SPARK_CONF_DIR", "SPARK_REMOTE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    for folder in ("jars", "conf", "extra"):
        (tmp_path / folder).mkdir()
    for jar in ("jars/hadoop-client-api-3.3.4", "jars/spark-core_2.12-3.5.6", "extra/hadoop-aws-3.3.4"):
        (tmp_path / f"{jar}.jar").touch()
    return tmp_path


def test_the_versions_follow_the_installed_spark():
    settings = with_jars({})
    assert settings["spark.jars.packages"] == FOR_SPARK_3
    assert with_jars(settings) == settings


def test_the_users_packages_stay(home):
    (home / "conf/spark-defaults.conf").write_text("# Kafka\nspark.jars.packages  a:b:1\n")
    assert with_jars({})["spark.jars.packages"] == f"a:b:1,{FOR_SPARK_3}"
    assert with_jars({"spark.jars.packages": "c:d:2"})["spark.jars.packages"] == f"c:d:2,{FOR_SPARK_3}"


def test_nothing_is_fetched_for_a_spark_that_has_the_jars_or_is_elsewhere(home, monkeypatch):
    for settings in ({"spark.remote": "sc://127.0.0.1:1"}, {"spark.jars": f"a.jar,{home}/extra/*"}):
        assert with_jars(settings) == settings
    monkeypatch.setenv("SPARK_DIST_CLASSPATH", f"{home}/extra/*")
    assert with_jars({}) == {}
