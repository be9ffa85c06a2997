"""A command says what it did, and points out a name or a number that cannot have been meant."""

import shlex

import pytest
from click.testing import CliRunner

from lowlevel import IncrementalOptions, ModificationType, build
from lowlevel.cli.main import cli
from tests.support import copier, ids, ids_in, put

HUGE = 10**30
ASKING = """
    @compute
    def ask(out: Annotated[FoundryOutput, Output("/out")], ctx: TransformContext):
        import pyarrow as pa

        given = ctx.parameters()
        numbers = [given.get("offset", 0), given.get("threshold", 0), given.get(f"limit_{3 * 3}", 0)]
        out.get_dataframe_writer(pa.table({"id": [int(number) for number in numbers]})).write()
"""


@pytest.fixture(autouse=True)
def raw(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("rows.csv", "id\n7\n")
    for number in (1, 2):
        put(project.store.dataset("/in"), {f"{number}.parquet": ids(number)})
    return project.store.dataset("/in")


@pytest.mark.parametrize(
    "command",
    [
        "show /in --limit",
        "compact --target-mib",
        "retain /in --transactions",
        "put /in rows.csv --header-line",
        "put /in rows.csv --skip-footer",
        "put /in rows.csv --earliest-year",
        "verify --rows",
        "verify --rounds",
        "port rows.csv --out ported --check --rows",
        "spark start --idle-minutes",
    ],
)
@pytest.mark.parametrize("number", [HUGE, 2**63, -1, "nan"])
def test_a_number_out_of_range_is_refused_by_its_option(project, raw, command, number):
    assert f"Invalid value for '{command.split()[-1]}'" in project.run(*command.split(), number, fails=True)
    assert len(raw.log()) == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"show /in --limit {HUGE}", "too large. The limit is 10**18"),
        (f"show /in --at {HUGE}", "has no transaction"),
        ("show /in --at -1", "has no transaction"),
        (f"gc --older-than {HUGE}d", "too large"),
        (f"retain /in --newer-than {'9' * 5000}w", "too large"),
        ("retain /in --newer-than -1d", "not an age"),
        (f"put /in rows.csv --header-line {10**18}", "no header in it from line"),
        (f"put /in rows.csv --mode snapshot --skip-footer {10**18}", "more than its 1 row"),
        (f"put /new rows.csv --type id=decimal({HUGE},2)", "up to 38 digits"),
        ("put /new rows.csv --type id=decimal(39,2)", "up to 38 digits"),
    ],
    ids=lambda text: text[:40],
)
def test_the_message_says_what_is_wrong_with_a_number(project, raw, command, message):
    assert message in project.run(*command.split(), fails=True)
    assert len(raw.log()) == 2


def test_the_largest_numbers_that_are_taken_work(project):
    assert "2 rows" in project.run("show", "/in", "--limit", 10**18)
    assert "Deleted 0 files" in project.run("retain", "/in", "--transactions", 10**18)
    assert "Merged 2" in project.run("compact", "--target-mib", 10**18)
    assert "Freed 0" in project.run("gc", "--older-than", "999999999d")


@pytest.mark.parametrize("command", ["ls", "ls --format json", "compact"])
def test_a_branch_that_no_dataset_has_is_an_error(project, raw, command):
    raw.create_branch("develop")
    assert "Did you mean 'develop'?" in project.run(*command.split(), "-b", "devlop", fails=True)
    assert "The store has: develop, master." in project.run(*command.split(), "-b", "x", fails=True)
    assert "/in" in project.run(*command.split(), "-b", "develop")


@pytest.mark.parametrize(
    "command", ["build -b", "plan -b develop --fallback", "report -o - -b", "verify -b", "put /in rows.csv -b"]
)
def test_a_command_that_can_do_without_a_branch_warns(project, raw, command):
    project.write("transforms/jobs.py", ASKING)
    raw.create_branch("develop")
    warning = "No dataset has the branch 'devlop' yet. Did you mean 'develop'?\n"
    assert project.process(*command.split(), "devlop").stderr.count(warning) == 1


def test_a_known_branch_gets_no_warning(raw):
    raw.create_branch("develop")
    assert CliRunner().invoke(cli, ["put", "/new", "rows.csv", "-b", "develop"]).stderr == ""


@pytest.mark.parametrize(
    ("command", "misspelt", "meant"),
    [("build", "treshold", "threshold"), ("plan", "ofset", "offset"), ("report", "Region", "region")],
)
def test_a_misspelt_parameter_is_refused_before_any_job(project, command, misspelt, meant):
    project.write("transforms/jobs.py", ASKING)
    project.write("lowlevel.toml", '[parameters]\nthreshold = 1\nregion = "north"')
    assert f"Did you mean {meant!r}?" in project.run(command, "--param", f"{misspelt}=5", fails=True)
    assert project.store.datasets() == ["/in"]


def test_a_parameter_need_not_be_declared(project):
    project.write("transforms/jobs.py", ASKING)
    done = project.process("build", "--param", "offset=5", "--param", "limit_9=6")
    assert done.stderr == "Neither lowlevel.toml nor the project's code names the parameter 'limit_9'.\n"
    assert ids_in(project.store.dataset("/out")) == [0, 5, 6]


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_rollback_to_the_head_says_that_nothing_moves(project, raw, options):
    head = raw.head().id
    assert project.run("rollback", "/in", head, *options) == f"/in is already at transaction {head}, and stays there.\n"


def test_put_tells_new_retyped_and_dropped_columns_apart(project):
    project.write("old.csv", "id,gone\n1,a\n")
    project.write("new.csv", "id,note\n1,a\n")
    project.run("put", "/table", "old.csv")
    lines = project.run("put", "/table", "new.csv", "--mode", "snapshot", "--type", "id=string").splitlines()
    assert lines[1:] == [
        "  new columns: note string",
        "  retyped columns: id from int64 to string",
        "  dropped columns: gone",
    ]


@pytest.mark.parametrize(
    ("command", "options", "resets"),
    [
        ("put {out} rows.csv", [IncrementalOptions.IGNORE_INCREMENTAL_DELETES], True),
        ("put {out} rows.csv --mode snapshot", [], True),
        ("put {out} rows.csv -b dev", [], True),
        ("rm {out} {file}", [IncrementalOptions.ALLOW_RETENTION], True),
        ("rm {out} {file}", [IncrementalOptions.ALLOW_USER_DELETES], False),
        ("retain {out} --transactions 0", [], True),
        ("retain {out} --transactions 0", [IncrementalOptions.ALLOW_RETENTION], False),
        ("put /in rows.csv", [], False),
    ],
)
def test_a_write_to_an_output_says_if_it_resets_it_and_how_to_undo_that(project, raw, command, options, resets):
    copy, branch = copier("/in", "/my out", options=options), "dev" if "-b" in command else "master"
    build(project.store, copy)
    [file] = project.store.dataset("/my out").files()
    output = project.run(*shlex.split(command.format(out="'/my out'", file=file)))
    assert ("is an output of copy, and this resets it" in output) == resets
    if resets:
        project.run(*shlex.split(output.rpartition("lowlevel ")[2]))
    raw.append(ids(3))
    [job] = build(project.store, copy, branch=branch)
    assert job.inputs[0].type is ModificationType.APPENDED
