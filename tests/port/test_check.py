"""A check catches a port that is wrong, and says how."""

import subprocess
import sys
from typing import Annotated

import pytest
from pyspark.sql import functions as F

from lowlevel import FoundryInput, FoundryOutput, Input, ModificationType, Output, ReadRange, WriteMode, compute
from lowlevel.contract.errors import InvalidValueError
from lowlevel.port import check, compile_java, ported_transforms
from tests.port.samples import SAMPLES

Orders = Annotated[FoundryInput, Input("/Shop/Raw/orders")]


@pytest.fixture
def original(originals):
    return lambda name: next(each for each in originals if each.name.endswith(name))


def latest_by_hand(part=ReadRange.UNPROCESSED, mode=WriteMode.SNAPSHOT, change=lambda frame: frame):
    @compute
    def by_hand(source: Orders, target: Annotated[FoundryOutput, Output("/Differences/latest")]):
        target.get_dataframe_writer(change(source.read_for_range(part))).write(mode)

    return by_hand


def test_a_right_port_by_hand_passes_under_other_names(original):
    verdict = check(original("Forgetful"), latest_by_hand(), SAMPLES, max_builds=2)
    assert (verdict.builds, verdict.fault) == (2, None)


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        ({"part": ReadRange.ENTIRE_VIEW}, "/Shop/Raw/orders is read as UNPROCESSED in Java, and ENTIRE_VIEW in Python"),
        ({"mode": WriteMode.UPDATE}, "/Differences/latest is written as SNAPSHOT in Java, and UPDATE in Python"),
        ({"change": lambda frame: frame.withColumn("quantity", F.col("quantity") + 1)}, "missing row"),
        ({"change": lambda frame: frame.withColumn("quantity", F.col("quantity").cast("long"))}, "quantity int64"),
        ({"change": lambda frame: frame.select("no_such_column")}, "Only the Python failed"),
    ],
)
def test_a_wrong_port_is_caught(original, mistake, told):
    assert told in check(original("Forgetful"), latest_by_hand(**mistake), SAMPLES, max_builds=2).fault


def test_a_write_with_no_mode_after_an_unprocessed_read(ported, original):
    """Java replaces the output. Word for word, Python refuses to; the port says SNAPSHOT and points at the line."""
    naive = check(original("Forgetful"), latest_by_hand(mode=None), SAMPLES, max_builds=2)
    assert naive.builds == 2
    assert "Only the Python failed: ContractError" in naive.fault
    assert check(original("Forgetful"), ported_transforms("differences"), SAMPLES, max_builds=2).fault is None
    notes = [note for note in ported["differences"].notes if note.file.endswith("Forgetful.java")]
    assert [(note.line, "drops all earlier rows" in note.message) for note in notes] == [(9, True)]


def test_a_port_that_is_wrong_only_after_a_replaced_file_is_caught(original):
    @compute
    def copy(
        logs: Annotated[FoundryInput, Input("/Drop/logs")],
        copies: Annotated[FoundryOutput, Output("/Acme/Derived/log_copies")],
    ):
        fresh = logs.as_files().modification_type() in (ModificationType.NEW_VIEW, ModificationType.UPDATED)
        source = logs.as_files().get_file_system(ReadRange.ENTIRE_VIEW if fresh else ReadRange.UNPROCESSED)
        target = copies.get_file_system(WriteMode.SNAPSHOT if fresh else WriteMode.UPDATE)
        for path in (path for path in source.list_all_files() if path.endswith(".log")):
            with source.open(path) as data, target.open(path) as file:
                file.write(data.read())

    assert check(original("CopyLogs"), copy, SAMPLES, changes=["append"]).fault is None
    fault = check(original("CopyLogs"), copy, SAMPLES, changes=["append", "replace"]).fault
    assert "update of 1 file in /Drop/logs" in fault
    assert "is written as UPDATE in Java, and SNAPSHOT in Python" in fault


def test_a_missing_port_and_a_missing_option_need_no_build(original):
    @compute
    def without_option(
        source: Orders,
        valid: Annotated[FoundryOutput, Output("/Acme/Derived/valid_orders")],
        rejected: Annotated[FoundryOutput, Output("/Acme/Derived/rejected_orders")],
    ): ...

    assert check(original("Forgetful"), [], SAMPLES).fault == "No Python transform writes /Differences/latest."
    assert "IGNORE_INCREMENTAL_DELETES" in check(original("OrderRouting"), without_option, SAMPLES).fault


def test_samples_on_which_both_fail_prove_nothing(ported, original):
    wrong = {"/Shop/Raw/orders": [{"unrelated": 1}]}
    fault = check(original("OpenOrders"), ported_transforms("acme"), wrong, changes=()).fault
    assert fault.startswith("The samples prove nothing. Both fail.")
    assert "status" in fault


@pytest.mark.slow
def test_java_that_does_not_compile_names_its_line(spark, tmp_path):
    (tmp_path / "Broken.java").write_text("\ufeffclass Broken {\r\n  int a = missing;\r\n}", newline="")
    with pytest.raises(InvalidValueError, match=r"\nBroken.java:2: error: cannot find symbol"):
        compile_java([tmp_path])


@pytest.mark.slow
def test_the_command_checks_a_port_on_the_projects_data(tmp_path):
    def lowlevel(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "lowlevel", *arguments], cwd=tmp_path, capture_output=True, text=True
        )

    (tmp_path / "java").mkdir()
    for name, source, target, test in [("Warm", "raw", "warm", "gt(20)"), ("Mild", "warm", "mild", "lt(25)")]:
        (tmp_path / "java" / f"{name}.java").write_text(f"""
            import com.palantir.transforms.lang.java.api.*;
            import org.apache.spark.sql.*;
            public class {name} {{
                @Compute @Output("/{target}")
                public Dataset<Row> run(@Input("/{source}") Dataset<Row> df) {{ return df.where(df.col("t").{test}); }}
            }}""")
    (tmp_path / "lowlevel.toml").write_text("")
    (tmp_path / "raw.csv").write_text("t\n" + "\n".join(map(str, range(18, 28))))
    assert lowlevel("put", "/raw", "raw.csv").returncode == 0
    assert lowlevel("port", "java", "--out", "transforms").returncode == 0
    mild = tmp_path / "transforms" / "mild.py"
    mild.write_text(mild.read_text().replace("< 25", "<= 25"))
    done = lowlevel("port", "java", "--out", "transforms", "--check", "--changes", "append")
    assert done.returncode == 1, done.stderr
    assert "Warm -> /warm: agrees in" in done.stdout
    assert "Mild -> /mild: FAILED" in done.stdout
    assert "1 extra row:\n  t=25" in done.stdout
