"""Spark on S3: the jars to start with, and a job's settings. Importing this module loads no PySpark."""

from __future__ import annotations

import hashlib
import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lowlevel.contract.errors import SetupError
from lowlevel.engines.s3 import Bucket
from lowlevel.engines.spark.startup import installation

logger = logging.getLogger(__name__)

_FILE_SYSTEM = "org.apache.hadoop.fs.s3a.S3AFileSystem"
_COMMIT_PROTOCOL = "org.apache.spark.internal.io.cloud.PathOutputCommitProtocol"
# Tasks upload straight to the final name, and the job completes the uploads of the attempts that it accepted.
_COMMITTER_SETTINGS = {
    "spark.sql.sources.commitProtocolClass": _COMMIT_PROTOCOL,
    "spark.sql.parquet.output.committer.class": "org.apache.spark.internal.io.cloud.BindingParquetOutputCommitter",
}
# spark-hadoop-cloud is one small jar, but asks for the clients of every cloud and for jars that Spark has.
_EXCLUDED_JARS = (
    "org.apache.hadoop:hadoop-azure",
    "org.apache.hadoop:hadoop-client-runtime",
    "org.apache.hadoop:hadoop-cloud-storage",
    "org.apache.hadoop:hadoop-huaweicloud",
    "org.apache.hadoop:hadoop-openstack",
    "com.google.cloud.bigdataoss:gcs-connector",
    "org.eclipse.jetty:jetty-util",
    "org.eclipse.jetty:jetty-util-ajax",
    "org.apache.spark:spark-tags_2.12",
    "org.apache.spark:spark-tags_2.13",
)
_CLASS_PATH_KEYS = ("spark.jars.packages", "spark.jars", "spark.driver.extraClassPath")
_SCHEME_KEY = "lowlevel.s3a.scheme"

_first_schemes: dict[tuple[str, str], str] = {}


def with_jars(settings: Mapping[str, str]) -> dict[str, str]:
    """These settings, plus the S3 jars that match the installed Spark, unless it already has or is given some."""
    is_remote = "spark.remote" in settings or ("SPARK_REMOTE" in os.environ and "spark.master" not in settings)
    given = {**installation.parse_properties(installation.read_conf("spark-defaults.conf")), **settings}
    places = [f"{installation.spark_home()}/jars/*", os.environ.get("SPARK_DIST_CLASSPATH", "")]
    if is_remote or any(map(_has_s3a, [*places, *(given.get(key, "") for key in _CLASS_PATH_KEYS)])) or not packages():
        return dict(settings)
    logger.debug("Adding the S3 jars %s", packages())
    added = {"spark.jars.packages": packages(), "spark.jars.excludes": _EXCLUDED_JARS}
    return {**settings, **{key: ",".join(filter(None, [given.get(key), *more])) for key, more in added.items()}}


def packages() -> list[str]:
    """The Maven coordinates for the installed Spark. A hadoop-aws of any other version than its Hadoop fails."""
    names = " ".join(jar.name for jar in (installation.spark_home() / "jars").glob("*.jar"))
    hadoop = re.search(r"hadoop-client-api-(\S+)\.jar", names)
    spark = re.search(r"spark-core_([\d.]+)-(\S+)\.jar", names)
    if not hadoop or not spark:
        return []
    return [f"org.apache.hadoop:hadoop-aws:{hadoop[1]}", f"org.apache.spark:spark-hadoop-cloud_{spark[1]}:{spark[2]}"]


def job_settings(spark: Any, bucket: Bucket, *, is_connect: bool) -> dict[str, str]:
    """The session settings with which a job reaches this bucket. They also work on a Spark that the caller started."""
    bucket, prefix = bucket.portable(), f"fs.s3a.bucket.{bucket.name}."
    settings = {"endpoint.region": bucket.region}
    if bucket.endpoint:
        settings |= {"endpoint": bucket.endpoint, "path.style.access": "true"}
    own = [f"spark.hadoop.{start}aws.credentials.provider" for start in ("fs.s3a.", prefix)]
    if not any(spark.conf.get(key, None) for key in own):
        settings |= _credentials(bucket, spark.version)
    for_bucket = {prefix + key: value for key, value in settings.items() if value}
    for_bucket |= _own_client(spark, bucket, for_bucket)
    if is_connect:
        # What a server has on its class path cannot be asked. From 4.1 on, it avoids renames by itself if it can.
        return for_bucket
    is_loadable = spark._jvm.org.apache.spark.util.Utils.classIsLoadable
    if not is_loadable(_FILE_SYSTEM):
        raise SetupError(
            "The store is on S3, but this Spark was started without hadoop-aws. "
            f"Start it with --packages {','.join(packages())}, or put those jars on its class path."
        )
    if not is_loadable(_COMMIT_PROTOCOL):
        return for_bucket
    committer = spark.conf.get("spark.hadoop.fs.s3a.committer.name", "magic")
    return {**for_bucket, **_COMMITTER_SETTINGS, "fs.s3a.committer.name": committer}


def scheme(spark: Any) -> str:
    """What to write in place of `s3a`, for a read or write to use this job's keys and endpoint."""
    return str(spark.conf.get(_SCHEME_KEY, "s3a"))


def _own_client(spark: Any, bucket: Bucket, settings: Mapping[str, str]) -> dict[str, str]:
    """A JVM keeps one client for each scheme and bucket, with its first keys. So each set of keys gets its own scheme.

    Turning that cache off would be simpler, but makes several clients for every file, and never ends their threads.
    """
    own = f"s3a-{hashlib.sha256(repr(sorted(settings.items())).encode()).hexdigest()[:12]}"
    added = {
        _SCHEME_KEY: own,
        f"fs.{own}.impl": "${fs.s3a.impl}",
        f"mapreduce.outputcommitter.factory.scheme.{own}": "org.apache.hadoop.fs.s3a.commit.S3ACommitterFactory",
    }
    if _first_schemes.setdefault((spark.conf.get("spark.app.id", ""), bucket.name), own) != own:
        # A transform's own reader goes by s3a://, where an earlier job's client may be waiting.
        added["fs.s3a.impl.disable.cache"] = "true"
    return added


def _credentials(bucket: Bucket, spark_version: str) -> dict[str, str | None]:
    keys = bucket.keys
    if keys is None:
        # S3A's own chain knows no web identity. The Hadoop of Spark 3 has the first AWS SDK, later ones the second.
        first, second = "com.amazonaws.auth.DefaultAWS", "software.amazon.awssdk.auth.credentials.Default"
        chain = f"{first}CredentialsProviderChain" if spark_version.startswith("3.") else f"{second}CredentialsProvider"
        return {"aws.credentials.provider": chain}
    provider = f"org.apache.hadoop.fs.s3a.{'Temporary' if keys.token else 'Simple'}AWSCredentialsProvider"
    # Spark's UI and logs hide the values of keys with these names.
    named = {"access.key": keys.access, "secret.key": keys.secret, "session.token": keys.token}
    return {"aws.credentials.provider": provider, **named}


def _has_s3a(class_path: str) -> bool:
    folders = [Path(entry).parent for entry in re.split(f"[,{os.pathsep}]", class_path) if entry.endswith("*")]
    return "hadoop-aws" in class_path or any(any(folder.glob("*hadoop-aws*")) for folder in folders)
