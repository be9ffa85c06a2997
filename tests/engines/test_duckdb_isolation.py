"""A job's DuckDB database may have served an earlier job, and must show nothing of it."""

import duckdb
import pytest

from lowlevel import TransformContext, build, compute
from tests.support import In, Out, ids

STATE = [
    "SELECT name, value FROM duckdb_settings() WHERE name != 'temp_directory'",
    "SELECT database_name, schema_name FROM duckdb_schemas()",
    "SELECT table_name FROM duckdb_tables()",
    "SELECT view_name FROM duckdb_views() WHERE NOT internal",
    "SELECT type_name FROM duckdb_types() WHERE NOT internal",
    "SELECT name FROM duckdb_variables()",
    "SELECT name FROM duckdb_secrets()",
    "SELECT function_name FROM duckdb_functions() WHERE function_name = 'mine'",
]
STATEMENTS = [
    "SELECT 1",
    "SET default_null_order = 'nulls_first'",
    "SET GLOBAL TimeZone = 'Asia/Tokyo'",
    "SET TimeZone = 'Asia/Tokyo'",
    "SET threads = 7",
    "SET lock_configuration = true",
    "SET VARIABLE mine = 1",
    "CREATE TABLE mine AS SELECT 1",
    "CREATE TEMP TABLE mine AS SELECT 1",
    "CREATE VIEW mine AS SELECT 1",
    "CREATE MACRO mine(a) AS a + 1",
    "CREATE TYPE mine AS INTEGER",
    "CREATE SCHEMA mine",
    "CREATE SECRET mine (TYPE http, BEARER_TOKEN 'made up')",
    "ATTACH ':memory:' AS mine",
    "BEGIN",
]


def run(store, work):
    results = []

    @compute
    def job(data: In, context: TransformContext, out: Out):
        results.append(work(data.as_duckdb().read(), context))

    build(store, job, force=True)
    return results[0]


def states(store):
    """Of more jobs than there are databases waiting, so that one gets the last job's."""

    def state(rows, context):
        context.duckdb().execute("SET allow_persistent_secrets = false")
        return [sorted(context.duckdb().sql(query).fetchall(), key=str) for query in STATE]

    return [run(store, state) for _ in range(5)]


def test_nothing_that_a_job_does_reaches_a_later_one(store):
    store.dataset("/in").append(ids(1))
    clean = states(store)
    works = [lambda rows, _, statement=statement: rows.query("given", statement) for statement in STATEMENTS]
    works.append(lambda _, context: context.duckdb().create_function("mine", lambda a: a, ["BIGINT"], "BIGINT"))
    for work in works:
        run(store, work)
        assert states(store) == clean, work.__defaults__


def test_jobs_that_change_nothing_share_a_few_databases(store):
    store.dataset("/in").append(ids(1))
    query = "SELECT current_setting('temp_directory')"
    assert len({run(store, lambda rows, _: rows.query("given", query).fetchall()[0]) for _ in range(10)}) <= 5


def test_a_relation_ends_with_its_job(store):
    store.dataset("/in").append(ids(1))
    for kept in [run(store, lambda rows, _: rows) for _ in range(4)]:
        with pytest.raises(duckdb.Error):
            kept.fetchall()
