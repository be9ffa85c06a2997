"""Order, staleness, and the faults that are named before any job runs."""

import importlib
import sys
import textwrap
from typing import Annotated

import pyarrow as pa
import pytest

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    HighLevelTransform,
    IncrementalOptions,
    Input,
    JobStatus,
    Listener,
    LowLevelTransform,
    ModificationType,
    Output,
    Pipeline,
    PipelineDefiner,
    PipelineError,
    TransformContext,
    TransformKeyError,
    TransformTypeError,
    WriteMode,
    build,
    compute,
    transform_profiles,
    use_incremental_options,
)
from tests.support import In, Out, copier, delete, ids, ids_in, put, run_python, told


@pytest.fixture(autouse=True)
def raw(store):
    put(store.dataset("/in"), {"a": ids(1)})
    return store.dataset("/in")


def outputs_of(jobs):
    return [job.transform.output_paths[0] for job in jobs]


def test_jobs_run_in_dependency_order_and_only_while_stale(store, raw):
    pipeline = Pipeline(copier("/b", "/c"), copier("/a", "/b"), copier("/in", "/a"))
    assert outputs_of(build(store, pipeline).built) == ["/a", "/b", "/c"]
    raw.append(ids())
    assert not build(store, pipeline).built
    assert outputs_of(build(store, pipeline, targets=["/b"], force=True).built) == ["/b"]
    raw.append(ids(2))
    assert outputs_of(build(store, pipeline, targets=["/b"])) == ["/a", "/b"]
    assert outputs_of(build(store, pipeline).built) == ["/c"]
    assert ids_in(store.dataset("/c")) == [1, 2]


def test_a_failure_is_raised_after_the_jobs_that_do_not_depend_on_it(store):
    @compute
    def broken(data: In, out: Out):
        raise ZeroDivisionError

    statuses = {}

    class Noting(Listener):
        def job_finished(self, result):
            statuses[result.transform.output_paths[0]] = result.status.value

    with pytest.raises(ZeroDivisionError):
        build(store, [broken, copier("/out", "/a"), copier("/a", "/b"), copier("/in", "/c")], listener=Noting())
    assert statuses == {"/out": "failed", "/a": "blocked", "/b": "blocked", "/c": "built"}


def test_a_job_waits_for_an_input_whose_producer_has_only_aborted(store):
    @compute
    def idle(data: In, out: Out):
        pass

    assert [job.status for job in build(store, [idle, copier("/out", "/a")])] == [JobStatus.ABORTED, JobStatus.BLOCKED]


@pytest.mark.parametrize(
    ("transforms", "message"),
    [
        ([copier("/a", "/b"), copier("/b", "/a")], "cycle: copy -> /b -> copy -> /a -> copy"),
        ([copier("/a", "/a")], r"output\.previous\(\)"),
        ([copier("/in", "/a"), copier("/out", "/a")], "/a is written twice"),
        ([copier("/In", "/a")], "reads '/In'.*Did you mean '/in'"),
    ],
)
def test_a_pipeline_that_does_not_fit_together_runs_no_job(store, transforms, message):
    with pytest.raises(PipelineError, match=message):
        build(store, [copier(), *transforms])
    assert store.datasets() == ["/in"]


def unmarked(data: FoundryInput, out: Out): ...
def untyped(data, out: Out): ...
def crossed(data: Annotated[FoundryInput, Output("/a")], out: Out): ...
def uncalled(data: Annotated[FoundryInput, Input], out: Out): ...
def unknown(data: "Nowhere", out: Out): ...  # noqa: F821
def starred(*data: In, out: Out): ...
def mixed(data: Annotated[pa.Table, Input("/in")], out: Out): ...
def half_high(data: In) -> Annotated[pa.Table, Output("/a")]: ...


@pytest.mark.parametrize("function", [unmarked, untyped, crossed, uncalled, unknown, starred, mixed, half_high])
def test_a_badly_annotated_parameter_is_named(store, function):
    with pytest.raises(TransformTypeError, match=f"{function.__name__} .*'data'"):
        build(store, [copier("/in", "/z"), compute(function)])
    assert store.datasets() == ["/in"]


def test_other_faults_of_a_declaration(store):
    def plain(data: In, out: Out): ...
    def lazy(out: Out):
        yield

    def high(data: Annotated[pa.Table, Input("/in")]) -> Annotated[pa.Table, Output("/a")]: ...

    with pytest.raises(TransformTypeError, match="lacks @compute"):
        build(store, plain)
    with pytest.raises(TransformTypeError, match="generator"):
        compute(lazy)
    with pytest.raises(TransformKeyError, match=r"'date'.*Did you mean 'data'"):
        compute(snapshot_inputs=["date"])(plain)
    with pytest.raises(TransformKeyError, match="'out'"):
        build(store, compute(snapshot_inputs=["out"])(plain))
    with pytest.raises(TransformKeyError, match=r"\[profiles\.large\]"):
        build(store, transform_profiles("large")(compute(plain)))
    with pytest.raises(TransformTypeError, match="for low-level transforms"):
        build(store, use_incremental_options(IncrementalOptions.ALLOW_RETENTION)(compute(high)))
    with pytest.raises(TransformTypeError, match="but got NoneType"):
        build(store, compute(high))


class Repeat:
    def __init__(self, times=1):
        self.times = times

    @compute
    def run(self, source: FoundryInput, target: FoundryOutput):
        target.get_dataframe_writer(pa.concat_tables([source.as_arrow().read()] * self.times)).write()


def repeating(times, path):
    return (
        LowLevelTransform.builder()
        .compute_function_instance(Repeat(times))
        .put_parameter_to_input_alias("source", "/in")
        .put_parameter_to_output_alias("target", path)
        .ignore_incremental_deletes(True)
    )


class Head:
    @compute
    def first(self, rows: pa.Table):
        return rows.slice(0, 1)


class Definer(PipelineDefiner):
    def define(self, pipeline):
        for times in (2, 3):
            pipeline.register(repeating(times, f"/times{times}").build())
        high = HighLevelTransform.builder().compute_function_instance(Head())
        pipeline.register(high.put_parameter_to_input_alias("rows", "/times3").returned_alias("/head").build())


def test_builders_bind_one_class_many_times(store, raw):
    build(store, Definer)
    assert [ids_in(store.dataset(path)) for path in ("/times2", "/times3", "/head")] == [[1, 1], [1, 1, 1], [1]]
    assert not build(store, Definer()).built
    assert build(store, repeating(4, "/times2").build()).built
    delete(raw, "a")
    assert told(build(store, repeating(4, "/times2").build())) is ModificationType.UNCHANGED
    with pytest.raises(TransformKeyError, match="no parameter 'sauce'"):
        repeating(1, "/a").put_parameter_to_input_alias("sauce", "/in").build()


def test_a_job_is_stale_when_its_parameters_change(store):
    @compute
    def constant(ctx: TransformContext, out: Out):
        out.get_dataframe_writer(ids(ctx.parameters()["number"])).write(WriteMode.UPDATE)

    for number in (1, 1, 2):
        build(store, constant, parameters={"number": number})
    assert ids_in(store.dataset("/out")) == [1, 2]
    with pytest.raises(TransformKeyError, match="--param"):
        build(store, constant)


JOB = """
    from __future__ import annotations
    from typing import Annotated
    from lowlevel import *

    def make(path):
        @compute
        def job(data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output(path)]):
            from .. import helper
            out.get_file_system(WriteMode.UPDATE)
        return job

    job = make("/out")
    MORE = {path: make(path) for path in ["/looped"]}

    class ForBuilders:
        @compute
        def run(self, out: FoundryOutput): ...

    class Marked:
        @compute
        def run(self, out: Annotated[FoundryOutput, Output("/marked")]):
            out.get_file_system()
"""


def test_a_job_is_stale_when_a_module_that_it_imports_changes(store, tmp_path, monkeypatch):
    package = tmp_path / "shop"
    (package / "nested").mkdir(parents=True)
    sources = {"__init__": "", "nested/jobs": JOB, "helper": "import shop.deeper", "deeper": "", "unrelated": ""}
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def built_after(**edits):
        for name, text in (sources | edits).items():
            (package / f"{name}.py").write_text(textwrap.dedent(text))
        importlib.invalidate_caches()
        try:
            return build(store, Pipeline().auto_bind_from_package("shop")).built
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
                del sys.modules[name]

    assert [job.name for job in built_after()] == ["job", "job", "Marked"]
    assert not built_after(unrelated="LIMIT = 1")
    job, *_ = built_after(deeper="LIMIT = 1")
    assert (job.reason, job.inputs[0].type) == ("its code changed", ModificationType.UNCHANGED)
    assert "Earlier rows stay" in job.notes[0]


def test_a_library_outside_site_packages_is_not_project_code(tmp_path):
    (tmp_path / "vendored-1.0.dist-info").mkdir()
    for name in ("vendored", "pyspark", "helper"):
        (tmp_path / f"{name}.py").touch()
    (tmp_path / "job.py").write_text(
        "import helper, pyspark, vendored, lowlevel, tests.support as s\n@lowlevel.compute\ndef job(out: s.Out): ..."
    )
    script = "import job, lowlevel; print(*lowlevel.Pipeline(job.job).transforms[0].code.modules)"
    assert set(run_python(script, tmp_path).split()) == {"job", "helper", "tests", "tests.support"}


@pytest.mark.parametrize("postponed", [True, False])
def test_an_annotation_that_only_a_type_checker_imports(tmp_path, postponed):
    if not postponed and sys.version_info < (3, 14):
        postponed = True  # Python itself would refuse the module.
    (tmp_path / "jobs.py").write_text(
        "from __future__ import annotations\n" * postponed
        + textwrap.dedent("""
            from typing import TYPE_CHECKING, Annotated
            from lowlevel import *
            if TYPE_CHECKING:
                from elsewhere import Clock, Nothing

            def make(path):
                @compute
                def job(out: Annotated[FoundryOutput, Output(path)], ctx: TransformContext) -> None:
                    out.get_file_system()
                return job

            class Job:
                def __init__(self, clock: Clock = None): ...
                @compute
                def run(self: Job, out: Annotated[FoundryOutput, Output("/b")]) -> None:
                    out.get_file_system()

            @compute
            def unknown(out: Annotated[FoundryOutput, Output("/c")], clock: Clock = None) -> Nothing: ...
        """)
    )
    script = """
import jobs, lowlevel
print(len(lowlevel.build(lowlevel.Store.create("own"), [jobs.make("/a"), jobs.Job]).built))
try:
    lowlevel.Pipeline(jobs.unknown)
except lowlevel.TransformTypeError as error:
    print(error)
"""
    assert run_python(script, tmp_path).splitlines() == [
        "2",
        "unknown has an annotation on 'clock' that cannot be evaluated: name 'Clock' is not defined.",
    ]
