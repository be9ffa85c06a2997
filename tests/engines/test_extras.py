from tests.support import run_python

PRELUDE = """
import sys
from lowlevel import *
from tests.support import copier, ids
store = Store.create("store")
store.dataset("/in").append(ids(1))
"""


def test_no_engine_but_spark_loads_spark(tmp_path):
    script = """
print(len(build(store, [copier("/in", e, engine=e) for e in ("arrow", "polars", "pandas", "duckdb")]).built))
print("pyspark" in sys.modules)
"""
    assert run_python(PRELUDE + script, tmp_path).split() == ["4", "False"]


def test_a_missing_extra_says_how_to_install_it(tmp_path):
    script = """
sys.modules["polars"] = None
try:
    build(store, copier(engine="polars"))
except SetupError as error:
    print(error)
"""
    assert "`pip install polars`" in run_python(PRELUDE + script, tmp_path)
