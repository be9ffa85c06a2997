import subprocess
import sys

import pytest

from lowlevel import ModificationType, NotFoundError, ReadRange, TransformContext, WriteMode, compute
from tests.verifying.planted import NOTES, Out, copied_notes, large_sales

ELSEWHERE = """
import sys

def test_nothing_heavy_was_imported(request):
    assert "lowlevel.testing.plugin" in sys.modules
    heavy = ("lowlevel.job", "lowlevel.store", "lowlevel.runtime", "pyarrow", "pyspark", "fsspec")
    assert [name for name in heavy if name in sys.modules] == []

def test_the_fixtures_need_no_conftest(scenario, lowlevel_store):
    scenario.append("/a", [{"n": 1}])
    assert lowlevel_store.datasets() == ["/a"]

def test_each_test_has_a_new_store(lowlevel_store):
    assert lowlevel_store.datasets() == []
"""


def test_another_project_gets_the_fixtures_and_pays_for_none_that_it_does_not_use(tmp_path):
    (tmp_path / "test_elsewhere.py").write_text(ELSEWHERE)
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout


def test_a_history_by_hand(scenario):
    scenario.snapshot("/sales", {"may.parquet": [{"amount": 20.0}, {"amount": 5.0}]})
    scenario.build(large_sales)
    scenario.append("/sales", [{"amount": 30.0}])
    built = scenario.build(large_sales)
    assert built.types == {"sales": ModificationType.APPENDED}
    assert built.ranges == {"sales": {ReadRange.UNPROCESSED}}
    assert built.modes == {"out": WriteMode.UPDATE}
    assert scenario.build(large_sales).status == "skipped"

    scenario.update("/sales", {"may.parquet": []})
    with pytest.raises(AssertionError, match="1 extra row"):
        scenario.assert_matches_fresh_build(large_sales)
    assert scenario.build(large_sales).types == {"sales": ModificationType.UPDATED}
    scenario.assert_matches_fresh_build(large_sales)
    scenario.assert_holds("/out", [{"amount": 30.0}])
    with pytest.raises(AssertionError, match="1 extra row"):
        scenario.assert_holds("/out", [])


def test_plain_files_by_hand(scenario):
    scenario.append("/notes", NOTES)
    scenario.delete("/notes", "ash.txt")
    scenario.build(copied_notes)
    scenario.assert_holds("/out", {path: data for path, data in NOTES.items() if path != "ash.txt"})


def test_a_mistyped_dataset_does_not_pass_for_an_empty_one(scenario):
    with pytest.raises(NotFoundError):
        scenario.assert_holds("/typo", [])


@pytest.mark.slow
def test_builds_share_the_session_of_the_fixture(scenario, lowlevel_spark):
    @compute
    def numbers(out: Out, context: TransformContext):
        assert context.spark_session().sparkContext is lowlevel_spark.sparkContext
        out.get_dataframe_writer(lowlevel_spark.range(2)).write(WriteMode.SNAPSHOT)

    scenario.build(numbers)
    scenario.assert_holds("/out", [{"id": 0}, {"id": 1}])
