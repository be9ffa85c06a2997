"""A chain of incremental DuckDB jobs against dbt-duckdb, each a whole process. dbt is the program in $DBT."""

import os
from pathlib import Path

import pyarrow.parquet as pq

from lowlevel import Store
from tests.benchmarks.floor import ROWS
from tests.benchmarks.measuring import LOWLEVEL, Peer, Row, take_turns
from tests.benchmarks.measuring import run as run_process
from tests.benchmarks.readings import check_equal, readings

HEADER = "from typing import Annotated\nfrom lowlevel import *\n"
TRANSFORM = """
@compute
def step{n}(
    data: Annotated[FoundryInput, Input("/step{before}")],
    out: Annotated[FoundryOutput, Output("/step{n}")],
    context: TransformContext,
):
    rows = data.as_duckdb().read_for_range(ReadRange.UNPROCESSED).filter("celsius > 10 + {n}")
    out.get_dataframe_writer(rows).write(WriteMode.UPDATE if context.is_incremental else WriteMode.SNAPSHOT)
"""
MODEL = """
{{{{ config(materialized="incremental", incremental_strategy="append") }}}}
SELECT * FROM {source} WHERE celsius > 10 + {n}
{{% if is_incremental() %}} AND id > (SELECT max(id) FROM {{{{ this }}}}) {{% endif %}}
"""
DBT_FILES = {
    "dbt_project.yml": "{name: chain, profile: chain, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "chain: {target: here, outputs: {here: {type: duckdb, path: data.duckdb}}}",
}


class Ours(Peer):
    def __init__(self, folder, jobs):
        self._folder, self._last, self._store = folder, f"/step{jobs}", Store.create(folder / ".lowlevel")
        (folder / "lowlevel.toml").touch()
        steps = (TRANSFORM.format(n=n + 1, before=n) for n in range(jobs))
        (folder / "transforms.py").write_text(HEADER + "".join(steps))

    def prepare(self, turn):
        self._store.dataset("/step0").append(readings(turn, ROWS))

    def work(self):
        run_process(*LOWLEVEL, "build", cwd=self._folder)

    def result(self):
        return self._store.dataset(self._last).read()


class Dbt(Peer):
    """Its own Python touches the database, since our DuckDB may be another version."""

    def __init__(self, folder, jobs):
        self._folder, self._last = folder, f"step{jobs}"
        (folder / "models").mkdir(parents=True)
        for name, text in DBT_FILES.items():
            (folder / name).write_text(text)
        for n in range(1, jobs + 1):
            source = f"{{{{ ref('step{n - 1}') }}}}" if n > 1 else "step0"
            (folder / f"models/step{n}.sql").write_text(MODEL.format(n=n, source=source))
        self._sql("CREATE TABLE step0 (id BIGINT, sensor TEXT, celsius DOUBLE)")

    def prepare(self, turn):
        pq.write_table(readings(turn, ROWS), self._folder / "new.parquet")
        self._sql("INSERT INTO step0 FROM 'new.parquet'")

    def work(self):
        run_process(os.environ["DBT"], "run", cwd=self._folder)

    def result(self):
        self._sql(f"COPY {self._last} TO 'result.parquet'")
        return pq.read_table(self._folder / "result.parquet")

    def _sql(self, statement):
        script = "import duckdb, sys; duckdb.connect('data.duckdb').execute(sys.argv[1]).close()"
        run_process(Path(os.environ["DBT"]).with_name("python"), "-c", script, statement, cwd=self._folder)


def run(folder, quick):
    jobs = 2 if quick else 20
    peers = {"ours": Ours(folder / "ours", jobs), "dbt": Dbt(folder / "dbt", jobs)}
    took = take_turns(peers, *((1, 1) if quick else (5, 2)))
    check_equal(*(peer.result() for peer in peers.values()))
    return [Row(f"{jobs} incremental DuckDB jobs, whole process", took["ours"], "dbt-duckdb", took["dbt"], faster=5)]
