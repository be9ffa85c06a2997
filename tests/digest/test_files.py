"""The files and modules that count as a transform's code."""

import shutil
import textwrap

import pytest

from tests.support import run_python

HEAD = "from lowlevel import *\nfrom tests.support import Out\n"
JOB = "\n@compute\ndef job(out: Out):\n    {}\n    out.get_file_system(WriteMode.SNAPSHOT)\n"
PRELUDE = """
import importlib, os, sys
from pathlib import Path
from lowlevel import *
sys.dont_write_bytecode = True
store = (Store.open if os.path.exists("store") else Store.create)("store")
def ran(transform): print(int(bool(build(store, transform).built)), end="")
def edit(path, text):
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    Path(path).write_text(text)
"""


def session(folder, script, files=()):
    for name, text in dict(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return run_python(PRELUDE + textwrap.dedent(script), folder)


def test_a_packages_data_files_count_but_not_its_logs_and_stores(tmp_path):
    script = """
        from project.jobs.top import job
        ran(job); ran(job)
        for path in "project/jobs/top.sql", "project/rules.json", "project/tables/rates.csv":
            for text in "12":
                edit(path, text); ran(job)
        os.rename("project/rules.json", "project/other.json"); ran(job)
        os.remove("project/other.json"); ran(job)
        print(end=" ")
        Store.create("project/scratch").dataset("/new")
        for path in "project/run.log", "project/.hidden", "project/README.md", "project/other.py", "landing/day.csv":
            edit(path, "1"); ran(job)
    """
    assert session(tmp_path, script, {"project/jobs/top.py": HEAD + JOB.format("pass")}) == "1011111111 00000"


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ("Path(__file__).with_suffix('.sql')", "top.sql"),
        ("Path(__file__).parent / 'rates.csv'", "rates.csv"),
        ("Path(__file__).parent / 'rules' / f'{out}.json'", "rules/a.json"),
        ("Path(__file__).with_name('stopwords.txt')", "stopwords.txt"),
        ("Path('queries/top.sql')", "queries/top.sql"),
    ],
)
def test_a_file_that_a_lone_module_names_counts(tmp_path, code, path):
    files = {"top.py": HEAD + "from pathlib import Path" + JOB.format(code), path: "1"}
    script = f"from top import job; ran(job); edit('other.txt', '1'); ran(job); edit({path!r}, '2'); ran(job)"
    assert session(tmp_path, script, files) == "101"


@pytest.mark.parametrize(
    ("imports", "use"),
    [
        ("import rates", "rates.rate()"),
        ("", "import rates; rates.rate()"),
        ("import importlib", "importlib.import_module('rates').rate()"),
    ],
)
def test_a_module_counts_as_it_is_loaded(tmp_path, imports, use):
    files = {"rates.py": "def rate(): return 1", "jobs.py": HEAD + imports + JOB.format(use)}
    script = """
        import jobs
        ran(jobs.job)
        edit("rates.py", "def rate(): return 22"); ran(jobs.job)
        importlib.reload(sys.modules["rates"]); ran(jobs.job); ran(jobs.job)
    """
    assert session(tmp_path, script, files) == "1010"
    assert session(tmp_path, "import jobs; ran(jobs.job)") == "0"


def test_code_that_was_edited_before_it_was_first_digested_is_not_taken_for_the_new(tmp_path):
    files = {"rates.py": "def rate(): return 1", "jobs.py": HEAD + "import rates" + JOB.format("rates.rate()")}
    assert session(
        tmp_path, "import rates; edit('rates.py', 'def rate(): return 2'); import jobs; ran(jobs.job)", files
    )
    assert session(tmp_path, "import jobs; ran(jobs.job)") == "1"


def test_a_global_counts_by_its_value_unless_the_clock_set_it(tmp_path):
    files = {
        "config.py": "import os, uuid\nLIMIT = os.environ['LIMIT']\nUNUSED = os.environ['UNUSED']\nRUN = uuid.uuid4()",
        "jobs.py": HEAD + "import config" + JOB.format("config.LIMIT, config.RUN"),
        "run.py": PRELUDE + "import jobs; ran(jobs.job)",
    }
    script = """
        import subprocess
        for limit, unused in "11", "12", "22":
            subprocess.run([sys.executable, "run.py"], env={**os.environ, "LIMIT": limit, "UNUSED": unused}, check=True)
    """
    assert session(tmp_path, script, files) == "101"


def test_a_project_that_is_checked_out_elsewhere_is_fresh(tmp_path):
    module = HEAD + "from pathlib import Path\nHERE = Path(__file__).parent" + JOB.format("HERE")
    script = "from project.top import job; ran(job)"
    assert session(tmp_path / "a", script, {"project/top.py": module, "project/top.sql": "1"}) == "1"
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert session(tmp_path / "b", script) == "0"


def in_new_processes(folder, files, limits):
    """Whether the job ran, for each value of $LIMIT."""
    script = f"""
        import subprocess
        for limit in {limits!r}:
            subprocess.run([sys.executable, "run.py"], env={{**os.environ, "LIMIT": limit}}, check=True)
    """
    return session(
        folder, script, {**files, "run.py": PRELUDE + "import project.config, project.jobs as j; ran(j.job)"}
    )


@pytest.mark.parametrize(
    ("top", "use"),
    [
        ("", "from project.config import LIMIT"),
        ("", "from . import config"),
        ("from .config import LIMIT", "'x > @LIMIT'"),
        ("from .config import *\nimport pyarrow\nKEEP = pyarrow.table({'x': [LIMIT]})", "str('FROM rows JOIN KEEP')"),
        ("from .config import *\nfrom datetime import *\nCUT = datetime.now() - timedelta(days=LIMIT)", "CUT"),
        ("from .config import *\nimport uuid\nRUN = uuid.uuid4().hex\nTAG = f'{RUN}-{LIMIT}'", "TAG"),
        (
            "from .config import *\nimport sqlite3, types\nS = types.SimpleNamespace(n=LIMIT, db=sqlite3.connect(''))",
            "S",
        ),
    ],
)
def test_a_setting_counts_however_it_reaches_the_job(tmp_path, top, use):
    body = use if use.startswith("from") else f"str({use})"
    files = {
        "project/config.py": "import os\nLIMIT = int(os.environ['LIMIT'])",
        "project/jobs.py": HEAD + top + JOB.format(body),
    }
    assert in_new_processes(tmp_path, files, "112") == "101"


@pytest.mark.parametrize(
    "helper",
    [
        "@functools.cache\ndef query(): return FILE.read_text()",
        "kept = []\ndef query(): return kept or kept.append(FILE.read_text())",
    ],
)
def test_a_result_made_from_a_cached_old_file_is_not_taken_for_the_new(tmp_path, helper):
    module = HEAD + "import functools, pathlib\nFILE = pathlib.Path(__file__).with_suffix('.sql')\n" + helper
    files = {"project/top.py": module + JOB.format("query()"), "project/top.sql": "1"}
    script = "from project.top import job; ran(job); ran(job)"
    assert session(tmp_path, script + "; edit('project/top.sql', '2'); ran(job); ran(job)", files) == "1010"
    assert session(tmp_path, script) == "10"
