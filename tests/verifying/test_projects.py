"""`verify_project`: settings for each transform, what it leaves out, chains, and the comparison with the store."""

from datetime import timedelta

import pyarrow as pa
import pytest

from lowlevel import ArgumentError, InvalidValueError, PipelineError, Project, SetupError, TransactionType
from lowlevel.testing import NondeterministicError, VerificationError, verify_project
from tests.support import ROOT, put, replace
from tests.verifying.planted import NOTES, SALES, SHOPS
from tests.verifying.test_command import run

HEADER = """
import random
from typing import Annotated
import pyarrow as pa, pyarrow.compute as pc
from lowlevel import *
from tests.verifying.planted import INCREMENT, REBUILD, Notes, Out, Sales, Shops, copy_notes, only_adds, run, totals
Middle = Annotated[FoundryInput, Input("/out")]
Last = Annotated[FoundryOutput, Output("/last")]
"""
LARGE = """
@compute
def large(sales: Sales, out: Out):
    run(sales, out, work=lambda rows: rows.filter(pc.field("amount") > 10))
"""
APPENDS = """
@compute
def appends(rows: Middle, last: Last):
    run(rows, last, INCREMENT)
"""
STAMPED = """
@compute
def stamped(sales: Sales, out: Out):
    run(sales, out, work=lambda rows: rows.append_column("at", pa.repeat(random.random(), len(rows))))
"""
LOCATED = """
@compute
def located(sales: Sales, shops: Shops, out: Out):
    run(sales, out, work=lambda rows: rows.join(shops.as_arrow().read(), "shop"))
"""
BY_KEY = """
@compute
def by_key(sales: Sales, out: Out):
    out.get_dataframe_writer(sales.as_arrow().read(matching=pa.table({"id": [0, 1, 9]}))).write(WriteMode.SNAPSHOT)
"""
QUICK = {"rounds": 1, "changes": ["append"]}


@pytest.fixture
def make(tmp_path, blocks):
    """Write the project's code and settings. Its store keeps what earlier calls built."""
    (tmp_path / "lowlevel.toml").touch()
    project = blocks.enter_context(Project.open(tmp_path))
    for path, data in {"/sales": {"a": SALES[:8], "b": SALES[8:]}, "/shops": {"a": SHOPS}, "/notes": NOTES}.items():
        put(project.store.dataset(path), data)

    def write(code, settings=""):
        (tmp_path / "transforms.py").write_text(HEADER + code)
        (tmp_path / "lowlevel.toml").write_text(settings)
        return project

    return write


def outcomes(project, *targets, **choices):
    results = verify_project(project, targets, raise_errors=False, **choices)
    return {each.transform.name: each.skipped_because or ("failed" if each.error else "ok") for each in results}


def against_store(project, **choices):
    return outcomes(project, against_store=True, **choices)


def test_settings_are_for_one_transform_and_a_call_overrides_them(make):
    project = make(LARGE + APPENDS, '[verify.large]\nrounds = 1\n[verify."/last"]\nchanges = ["append"]\nrounds = 1')
    large, appends = verify_project(project)
    assert 10 < large.builds < 20
    assert appends.builds < 5
    assert outcomes(project, "appends", changes=["snapshot"], rows=4) == {"appends": "failed"}


def test_ignored_columns_and_fixed_inputs_add_up(make):
    assert outcomes(make(STAMPED), **QUICK) == {"stamped": "failed"}
    assert outcomes(make(STAMPED, '[verify.stamped]\nignore_columns = ["at"]'), ignore_columns=["id"], **QUICK) == {
        "stamped": "ok"
    }
    assert outcomes(make(STAMPED, "[verify.stamped]\ntolerance = 1"), **QUICK) == {"stamped": "ok"}
    assert outcomes(make(LOCATED), **QUICK) == {"located": "failed"}
    assert outcomes(make(LOCATED, '[verify.located]\nfixed = ["/shops"]'), **QUICK) == {"located": "ok"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[verify.larg]", "Did you mean 'large'"),
        ("[verify]\nrounds = 1", r"as in \[verify.NAME\]"),
        ("[verify.large]\nround = 1", "Did you mean 'rounds'"),
        ("[verify.large]\nrounds = 0", "from 1 up, but is 0"),
        ("[verify.large]\nrows = true", "from 2 up"),
        ("[verify.large]\ntolerance = nan", "from 0 up"),
        ('[verify.large]\nchanges = ["apend"]', "a list out of append"),
        ('[verify.large]\nignore_columns = "at"', "a list of column names"),
        ('[verify.large]\nfixed = ["/shops"]', "which it does not read"),
    ],
)
def test_a_wrong_setting_is_named(make, settings, message):
    with pytest.raises(SetupError, match=message):
        verify_project(make(LARGE, settings))


def test_what_is_left_out_need_not_even_have_its_inputs(make):
    code = LARGE + APPENDS.replace("Middle", 'Annotated[FoundryInput, Input("/nowhere")]')
    assert outcomes(make(code), exclude=["/last"], **QUICK) == {"large": "ok"}
    skipped = outcomes(make(code, "[verify.appends]\nskip = true"), **QUICK)
    assert skipped == {"large": "ok", "appends": "lowlevel.toml says so"}
    with pytest.raises(PipelineError, match="Did you mean 'appends'"):
        verify_project(make(code), exclude=["apends"])
    with pytest.raises(InvalidValueError, match="leaves no transform"):
        verify_project(make(code), ["large"], exclude=["large"])


def test_a_chain_has_what_a_target_depends_on_and_the_settings_of_all(make):
    rebuilds = LARGE.replace("out, work", "out, REBUILD, work") + APPENDS
    assert outcomes(make(rebuilds), **QUICK) == {"large": "ok", "appends": "ok"}
    chained = outcomes(make(rebuilds), chain=True, **QUICK)
    assert chained == {"large": "it is checked in the chain of appends", "appends": "failed"}
    assert outcomes(make(rebuilds), chain=True, exclude=["large"], **QUICK) == {"appends": "ok"}
    settings = '[verify.stamped]\nignore_columns = ["at"]\n[verify.appends]\nchanges = ["append"]\nrounds = 1'
    assert outcomes(make(STAMPED + APPENDS, settings), "appends", chain=True) == {"appends": "ok"}


def test_the_store_shows_rows_that_older_code_left(make):
    project = make(LARGE + APPENDS)
    assert against_store(project) == dict.fromkeys(["large", "appends"], "it has yet to be built")
    project.build()
    assert against_store(project) == {"large": "ok", "appends": "ok"}

    make(LARGE.replace("> 10", "> 12.5") + APPENDS).store.dataset("/sales").append(SALES[:2])
    project.build()
    heads = {path: project.store.dataset(path).head() for path in project.store.datasets()}
    assert against_store(project) == {"large": "failed", "appends": "ok"}
    with pytest.raises(VerificationError, match=r"(?s)1 extra row:\s+id=2, .*lowlevel build /out --snapshot"):
        verify_project(project, against_store=True)
    assert heads == {path: project.store.dataset(path).head() for path in project.store.datasets()}

    project.build(["/out"], snapshot=True)
    assert against_store(project, exclude=["appends"]) == {"large": "ok"}


def test_input_that_came_after_the_last_build_is_no_difference(make):
    project = make(LARGE)
    project.build()
    replace(project.store.dataset("/sales"), SALES[:0], SALES[:3])
    assert against_store(project) == {"large": "ok"}
    project.store.gc(timedelta(0))
    assert against_store(project) == {"large": "what its last build read of /sales is gone; build it first"}
    project.build()
    assert against_store(project) == {"large": "ok"}


def test_a_branch_is_compared_with_its_own_inputs(make):
    project = make(LARGE)
    project.build()
    project.store.dataset("/sales", "trial").append(SALES)
    make(LARGE.replace("> 10", "> 12.5")).build(branch="trial", snapshot=True)
    assert (against_store(project, branch="trial"), against_store(project)) == ({"large": "ok"}, {"large": "failed"})


def test_plain_files_are_compared_by_path_and_bytes(make):
    code = "@compute\ndef copy(notes: Notes, out: Out):\n    copy_notes(notes, out, INCREMENT)"
    project = make(code)
    project.build()
    assert against_store(project) == {"copy": "ok"}
    project.store.dataset("/notes").delete_files("ash.txt")
    project.build()
    with pytest.raises(VerificationError, match=r"1 extra file:\s+path='ash.txt', size=9"):
        verify_project(project, against_store=True)


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
def test_a_fresh_build_sees_the_very_files_of_a_table(make, file_format):
    code = f"""
@compute
def laid_out(sales: Sales, out: Out):
    settings = DatasetFormatSettings.builder().format({file_format!r}).add_partition_columns("shop").build()
    new = sales.as_arrow().read_for_range(ReadRange.UNPROCESSED)
    out.get_dataframe_writer(new).set_format_settings(settings).write(WriteMode.UPDATE)

@compute
def files(rows: Middle, last: Last):
    copy_notes(rows, last, REBUILD)

@compute
def table(rows: Middle, copy: Annotated[FoundryOutput, Output("/copy")]):
    copy.get_dataframe_writer(rows.as_polars().read()).write(WriteMode.SNAPSHOT)
"""
    project = make(code)
    project.build()
    project.store.dataset("/sales").append(SALES.append_column("new", pa.repeat(1, len(SALES))))
    project.build()
    out = project.store.dataset("/out")
    replace(out, out.schema().empty_table(), pa.table({"id": [1, 2]}))
    out.set_schema(out.schema().remove(out.schema().get_field_index("amount")))
    out.compact()
    project = make(code[code.index("@compute\ndef files") :])
    project.build()
    assert against_store(project) == {"files": "ok", "table": "ok"}


def test_a_fresh_build_finds_rows_by_key(make):
    project = make(BY_KEY)
    project.build()
    replace(project.store.dataset("/sales"), SALES[:1], SALES[:3].select(["id"]))
    project.build()
    assert against_store(project) == {"by_key": "ok"}


def test_a_random_column_is_told_from_an_outdated_one(make):
    project = make(STAMPED)
    project.build()
    with pytest.raises(NondeterministicError, match=r"ignore_columns=\['at'\]"):
        verify_project(project, against_store=True)
    assert against_store(make(STAMPED, '[verify.stamped]\nignore_columns = ["at"]')) == {"stamped": "ok"}


def test_an_archive_is_not_held_to_a_fresh_build(make):
    project = make("@use_incremental_options(IncrementalOptions.IGNORE_INCREMENTAL_DELETES)" + LARGE)
    project.build()
    project.store.dataset("/sales").delete_files("a")
    project.build()
    assert against_store(project) == {"large": "it keeps the results of deleted files"}


def test_nor_is_an_output_under_retention(make):
    project = make(LARGE)
    project.build()
    project.store.dataset("/out").retain(transactions=0)
    assert against_store(project) == {"large": "retention has deleted files of /out"}


def test_nor_are_rows_from_an_earlier_snapshot_input(make):
    project = make(LOCATED.replace("@compute", '@compute(snapshot_inputs=["shops"])'))
    project.build()
    assert against_store(project) == {"located": "ok"}
    put(project.store.dataset("/shops"), {"a": SHOPS[:1]}, TransactionType.SNAPSHOT)
    project.build()
    assert against_store(project) == {"located": "its rows come from several versions of the snapshot input /shops"}


@pytest.mark.parametrize("choice", [{"chain": True}, {"rows": 10}, {"changes": ["append"]}, {"fixed": ["/sales"]}])
def test_what_has_no_meaning_against_the_store_is_refused(make, choice):
    with pytest.raises(ArgumentError, match="takes no chain, rows"):
        verify_project(make(LARGE), against_store=True, **choice)


def test_the_command_takes_these_options_and_leaves_settings_their_say(make, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    make(LARGE + APPENDS).build()
    project = make(LARGE.replace("> 10", "> 12.5") + APPENDS, '[verify.appends]\nchanges = ["append"]\nrounds = 1')
    done = run(project.folder, "--against-store", rounds=())
    assert (done.returncode, done.stderr) == (1, "Error: 1 transform did not pass.\n")
    assert "large: FAILED" in done.stdout
    assert "appends: ok, 1 build checked" in done.stdout
    done = run(project.folder, "--chain", "--exclude", "large")
    assert (done.returncode, done.stdout.count("\n")) == (0, 1), done.stdout + done.stderr
