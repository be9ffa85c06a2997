"""A whole Gradle repository becomes a project that tests, checks and builds with no edit."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from lowlevel import Project
from lowlevel.cli.main import cli
from lowlevel.port import port

REPOSITORY = Path(__file__).parent / "repository"
TRIPS = REPOSITORY / "fleet-transforms/src/test/resources/trips.csv"
TRANSFORM = """import com.palantir.transforms.lang.java.api.*; import org.apache.spark.sql.*;
public class {name} {{ @Compute @Output("/{name}") public Dataset<Row> run(@Input("/{source}") Dataset<Row> df) {{
return {result}; }} }}"""


def python(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def transforms(folder):
    with Project(folder).imported() as pipeline:
        return {each.output_paths[0]: (each.name, *each.profiles) for each in pipeline.transforms}


def test_the_project_has_every_transform_under_a_name_of_its_own(tmp_path):
    done = port([REPOSITORY], tmp_path / "fleet")
    assert (done.problems, done.missing_settings) == ([], "")
    assert [note.message.split()[-1] for note in done.notes] == ["function", "Parquet"]
    assert transforms(tmp_path) == {
        "/Fleet/clean": ("trips_summary", "foundry", "EXECUTOR_MEMORY_MEDIUM"),
        "/Fleet/depots": ("depots_summary", "foundry"),
        "/Fleet/depot_N": ("PerDepot:/Fleet/depot_N", "foundry", "DRIVER_MEMORY_MEDIUM"),
        "/Fleet/depot_S": ("PerDepot:/Fleet/depot_S", "foundry", "DRIVER_MEMORY_MEDIUM"),
        "/Fleet/totals": ("totals", "foundry"),
    }
    assert Project(tmp_path).config.profiles == {
        "foundry": {"spark.sql.ansi.enabled": False},
        "DRIVER_MEMORY_MEDIUM": {},
        "EXECUTOR_MEMORY_MEDIUM": {},
    }
    assert (tmp_path / "fleet/java-resources/depots.txt").read_text() == "N=North\nS=South\n"
    assert port([REPOSITORY], tmp_path / "fleet").is_complete


def test_settings_that_exist_are_left_alone_and_what_they_lack_is_said(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = '[profiles.DRIVER_MEMORY_MEDIUM]\n"spark.driver.memory" = "2g"\n'
    Path("lowlevel.toml").write_text(mine)
    advice = (
        CliRunner().invoke(cli, ["port", str(REPOSITORY), "--out", "fleet"]).output.partition("lowlevel.toml:\n")[2]
    )
    assert Path("lowlevel.toml").read_text() == mine
    Path("lowlevel.toml").write_text(mine + advice)
    assert len(transforms(tmp_path)) == 5
    assert port([REPOSITORY], "fleet").missing_settings == ""


def test_every_subproject_counts_and_no_build_folder(tmp_path):
    for project in ("one", "two", "one/build/copy"):
        name = project[:3].title()
        folder = tmp_path / "java" / project / "src/main/java"
        folder.mkdir(parents=True)
        (folder / f"{name}.java").write_text(f"""import com.palantir.transforms.lang.java.api.*;
            public class {name} implements PipelineDefiner {{
                public static class Copy {{ @Compute public void run(FoundryOutput theOutput) {{}} }}
                public void define(Pipeline all) {{
                    String parameter = "theOutput".trim();
                    all.register(LowLevelTransform.builder().computeFunctionInstance(new Copy())
                        .putParameterToOutputAlias(parameter, "/{name}").build());
                }}
            }}""")
    assert port([tmp_path / "java"], tmp_path / "both").problems == []
    assert transforms(tmp_path) == {"/One": ("one_copy", "foundry"), "/Two": ("two_copy", "foundry")}


@pytest.mark.slow
def test_from_port_to_green_tests_check_and_build(tmp_path):
    def succeeds(*arguments):
        code, output = python(tmp_path, *arguments)
        assert code == 0, output
        return output

    succeeds("lowlevel", "port", REPOSITORY, "--out", "fleet")
    assert "5 passed, 1 skipped" in succeeds("pytest", "-q", "--basetemp", tmp_path / "scratch")
    succeeds("lowlevel", "put", "/Fleet/trips", TRIPS)
    assert (
        succeeds("lowlevel", "port", REPOSITORY, "--out", "fleet", "--check", "--changes", "force").count("agrees") == 5
    )
    succeeds("lowlevel", "build")
    with Project(tmp_path).existing_store() as store:
        assert store.dataset("/Fleet/totals").read().to_pylist() == [{"km": 4215, "numbered": 0}]


@pytest.mark.slow
def test_a_fault_costs_a_check_only_the_transforms_that_need_it(tmp_path):
    (tmp_path / "java").mkdir()
    (tmp_path / "java/Helper.java").write_text("class Helper { static int size() { return Missing.SIZE; } }")
    for name, source, result in [
        ("Good", "trips", "df"),
        ("NeedsHelper", "trips", "df.limit(Helper.size())"),
        ("Failing", "trips", 'df.select("no_such_column")'),
        ("Downstream", "Failing", "df"),
    ]:
        (tmp_path / f"java/{name}.java").write_text(TRANSFORM.format(name=name, source=source, result=result))
    shutil.copy(TRIPS, tmp_path)
    python(tmp_path, "lowlevel", "port", "java", "--out", "ported")
    python(tmp_path, "lowlevel", "put", "/trips", "trips.csv")
    code, output = python(tmp_path, "lowlevel", "port", "java", "--out", "ported", "--check", "--changes", "force")
    assert (code, "Traceback" in output) == (1, False), output
    for expected in (
        "Good -> /Good: agrees",
        "NOT CHECKED: Helper.java does not compile",
        "NOT CHECKED: NeedsHelper.java does not compile",
        "They failed in EVERY build",
        "because a transform upstream failed",
    ):
        assert expected in output
