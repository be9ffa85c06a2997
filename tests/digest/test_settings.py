"""Parameters and profiles."""

import threading

from lowlevel import TransformContext, WriteMode, build, compute, transform_profiles
from tests.support import Out, Out2


def test_each_job_has_parameters_of_its_own(store):
    seen = []

    def spoil(ctx, out):
        given = ctx.parameters()
        seen.append((list(given["columns"]), list(given["client"]["hosts"]), given["client"]["lock"]))
        given["columns"].append("salary")
        given["client"]["hosts"].clear()
        out.get_file_system(WriteMode.SNAPSHOT)

    @compute
    def first(out: Out, ctx: TransformContext):
        spoil(ctx, out)

    @compute
    def second(out: Out2, ctx: TransformContext):
        spoil(ctx, out)

    lock = threading.Lock()
    parameters = {"columns": ["id"], "client": {"hosts": ["a"], "lock": lock}}
    build(store, [first, second], parameters=parameters)
    assert seen == [(["id"], ["a"], lock)] * 2
    assert not build(store, [first, second], parameters=parameters).built


def test_a_profiles_sql_settings_count_and_its_resources_do_not(store):
    @transform_profiles("own")
    @compute
    def job(out: Out):
        out.get_file_system(WriteMode.SNAPSHOT)

    steps = [("UTC", "1g"), ("UTC", "2g"), ("Asia/Tokyo", "2g")]
    profiles = [{"spark.sql.session.timeZone": zone, "spark.executor.memory": memory} for zone, memory in steps]
    assert [bool(build(store, job, profiles={"own": each}).built) for each in profiles] == [True, False, True]
