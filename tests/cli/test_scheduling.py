"""What a scheduler sees of the command: exit statuses, one JSON document, logs, and `runs`."""

import json
import signal
import subprocess
import sys

import pytest

from lowlevel import UnavailableError
from lowlevel.store.remote_streams import explained_remote
from tests.faults.processes import PATIENCE_SECONDS, wait_until
from tests.support import ids

JOB = """
@compute
def {name}(
    data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/{name}")], ctx: TransformContext
):
    out.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
    {body}
"""
CONFLICT = 'Store.open(".lowlevel").dataset(out.path).append(data.as_arrow().read())'


@pytest.fixture(autouse=True)
def raw(project):
    project.store.dataset("/in").append(ids(31337, 2))


def write_jobs(project, top="", **bodies):
    jobs = "".join(JOB.format(name=name, body=body) for name, body in bodies.items())
    project.write("transforms.py", f"import logging, os, pathlib, sys, threading, time\n{top}\n{jobs}")


def as_json(project, *words):
    done = project.process(*words, "--format", "json")
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("bodies", "status", "kinds"),
    [
        ({"a": "os.system('echo noise'); print('more')"}, 0, [None]),
        ({"a": CONFLICT, "b": "raise UnavailableError('later')", "c": ""}, 75, ["conflict", "unavailable", None]),
        (
            {"a": CONFLICT, "b": "1 / 0", "c": "ctx.check('x', data.as_arrow().read())"},
            1,
            ["conflict", "exception", "check"],
        ),
        ({"a": "", "b": "sys.exit(3)"}, 3, [None, "exception"]),
        ({"top": "print('noise'); import nowhere"}, 1, ["import"]),
    ],
)
def test_a_build_gives_one_document_with_the_kind_of_each_error(project, bodies, status, kinds):
    write_jobs(project, **bodies)
    code, jobs = as_json(project, "build")
    assert (code, [job["error_kind"] for job in jobs]) == (status, kinds)
    assert len({frozenset(job) for job in jobs}) == 1
    assert "31337" not in json.dumps(jobs)


def test_an_error_outside_any_job_gives_a_document_too(project):
    write_jobs(project, a="")
    for words, status, kind in [(["--jobs", "0"], 2, "usage"), (["--nope"], 2, "usage"), (["b"], 1, "pipeline")]:
        code, [entry] = as_json(project, "build", *words)
        assert (code, entry["transform"], entry["status"], entry["error_kind"]) == (status, None, "failed", kind)
    code, document = as_json(project, "log", "/nowhere")
    assert (code, document["error_kind"], document["temporary"]) == (1, "data", False)


def test_a_catalog_that_stays_locked_is_worth_a_retry(project):
    write_jobs(project, "from lowlevel.store.catalog import sqlite_connection as c; c.LOCK_WAIT_SECONDS = 0.05", a="")
    with project.store.database.writing():
        code, [job] = as_json(project, "build")
    assert (code, job["error_kind"], job["temporary"]) == (75, "unavailable", True)


def test_a_catalog_that_cannot_be_reached_is_worth_a_retry(project, tmp_path):
    write_jobs(project, a="")
    project.write("lowlevel.toml", f'[store]\nlocation = "shared"\ncatalog = "postgresql:///db?host={tmp_path}"')
    code, [entry] = as_json(project, "build")
    assert (code, entry["error_kind"]) == (75, "unavailable")


def test_an_object_store_is_unavailable_only_if_the_network_or_the_server_failed():
    from botocore.exceptions import ClientError, EndpointConnectionError, ReadTimeoutError
    from s3fs.errors import translate_boto_error

    def answer(code, status):
        reply = {"Error": {"Code": code, "Message": code}, "ResponseMetadata": {"HTTPStatusCode": status}}
        return translate_boto_error(ClientError(reply, "PutObject"))

    def is_unavailable(error):
        with pytest.raises(OSError) as raised, explained_remote("write", "key"):
            raise error
        return isinstance(raised.value, UnavailableError)

    temporary = [answer("SlowDown", 503), EndpointConnectionError(endpoint_url=""), ReadTimeoutError(endpoint_url="")]
    assert all(map(is_unavailable, temporary))
    assert not any(map(is_unavailable, [answer("AccessDenied", 403), answer("NoSuchKey", 404)]))


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_sigterm_gives_one_document_and_a_record(project, jobs):
    write_jobs(project, a="", b="pathlib.Path('waiting').touch()\n    while True: time.sleep(0.01)")
    command = [sys.executable, "-m", "lowlevel", "build", "--format=json", "--jobs", jobs]
    with subprocess.Popen(command, cwd=project.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: (project.folder / "waiting").exists() and project.store.runs(), "one job is left")
            process.terminate()
            document = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])
        finally:
            process.kill()
    assert process.returncode == 128 + signal.SIGTERM
    assert [(job["transform"], job["error_kind"]) for job in document] == [("a", None), (None, "interrupted")]
    assert project.store.runs("b")[0].error_kind.value == "interrupted"


def test_a_transforms_logging_is_shown_unless_the_project_sets_up_its_own(project):
    body = "log = logging.getLogger(__name__); log.debug('hidden'); log.info('took %d', 3); log.warning('odd\\x1b')"
    write_jobs(project, a=body)
    assert project.process("build").stderr == "  INFO transforms: took 3\n  WARNING transforms: odd\\x1b\n"
    write_jobs(project, "logging.basicConfig(format='own %(message)s', level='WARNING')", a=body)
    assert project.process("build").stderr == "own odd\x1b\n"


def test_jobs_that_run_at_once_print_in_one_piece_and_their_own_lines_are_labelled(project):
    body = "print('one', end=' '); both.wait(); print('two\\nthree', end=''); logging.getLogger('mine').info('four')"
    write_jobs(project, "both = threading.Barrier(2)", a=body, b=body)
    done = project.process("build", "-j", "2")
    lines = done.stdout.splitlines()
    for name in "ab":
        assert {f"{name}: started", f"[{name}] one two", f"[{name}] three"} <= set(lines)
        assert f"[{name}]   INFO mine: four" in done.stderr.splitlines()
        block = lines[lines.index(f"{name}: first build") :][1:5]
        assert [line.split()[0] for line in block] == ["/in", "read", "wrote", "built"] and f"/{name}" in block[2]
    assert lines[-1] == "2 built."


def test_checks_show_rows_in_the_terminal_and_counts_in_runs(project):
    check = "ctx.check('is small', data.as_arrow().read(), warn={}); ctx.check('fine', data.as_arrow().read()[:0])"
    write_jobs(project, a=check.format(False), b=check.format(True), c="")
    assert project.run("runs") == "No job has run yet.\n"
    done = project.process("build", "--exclude", "c")
    assert "  check 'is small' failed: 2 offending rows\n       id\n    31337\n        2\n" in done.stdout
    assert (done.returncode, done.stdout.count("check 'is small' warns: 2 offending rows")) == (1, 1)
    assert done.stderr == "a failed: 1 check failed: 'is small' (2 offending rows). Nothing was committed.\n"

    _, failed, built = project.run("runs").splitlines()
    assert all(text in failed for text in ("failed", "first build", "is small: 2; 1 passed", "CheckError"))
    assert "is small: 2 (warning); 1 passed" in built
    [run] = json.loads(project.run("runs", "--status", "failed", "--format", "json"))
    assert (run["transform"], run["error_kind"], run["inputs"][0]["rows_read"]) == ("a", "check", 2)
    assert run["checks"][0] == {"name": "is small", "count": 2, "warn": False}
    assert "applies to all runs" in project.run("runs", "a", "--prune", "0", fails=True)
    assert project.run("runs", "--prune", "1d") == "Pruned 0 runs.\n"
    assert project.run("runs", "--prune", "0") == "Pruned 2 runs.\n"
