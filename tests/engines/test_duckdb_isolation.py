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
    "SELECT message FROM duckdb_logs",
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
    "CALL enable_logging()",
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
    works.append(lambda rows, _: (rows.to_table("mine"), rows.create_view("my_view")))
    for work in works:
        run(store, lambda *_: None)
        run(store, work)
        assert states(store) == clean, work.__defaults__


def test_jobs_that_only_use_relations_share_a_few_databases(store):
    store.dataset("/in").append(ids(1))
    name = "current_setting('temp_directory')"
    assert len({run(store, lambda rows, _: rows.project(name).fetchall()[0]) for _ in range(10)}) <= 4


def test_query_sees_its_callers_variables_and_lets_go_of_a_file_with_its_job(store, tmp_path):
    def work(rows, _):
        others = ids(2)  # noqa: F841
        rows.query("given", f"ATTACH '{tmp_path}/mine.db' AS mine")
        return rows.query("given", "FROM given, others").fetchall()

    store.dataset("/in").append(ids(1))
    assert [run(store, work) for _ in range(3)] == [[(1, 2)]] * 3


def test_a_relation_ends_with_its_job(store):
    store.dataset("/in").append(ids(1))
    for kept in [run(store, lambda rows, _: rows) for _ in range(4)]:
        with pytest.raises(duckdb.Error):
            kept.fetchall()
