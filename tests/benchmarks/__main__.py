"""Runs the benchmark, and prints the table of docs/performance.md: `python -m tests.benchmarks [CASE]...`."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from importlib import import_module, metadata
from pathlib import Path

import attrs
import click

from tests.benchmarks.measuring import CHECKOUT, Row

CASES = sorted(path.stem for path in Path(__file__).with_name("cases").glob("*.py"))
PACKAGES = ("pyspark", "pyarrow", "polars", "duckdb", "deltalake", "pyiceberg")


@click.command(epilog=f"Cases: {', '.join(CASES)}.")
@click.argument("cases", nargs=-1, type=click.Choice(CASES), metavar="[CASE]...")
@click.option("--quick", is_flag=True, help="Little data and few rounds: it shows that the cases run, and no more.")
@click.option("--delta-python", metavar="PATH", help="A Python that has lowlevel and delta-spark, for the case delta.")
@click.option("--ducklake-python", metavar="PATH", help="One with lowlevel and DuckLake, for corrections and ducklake.")
@click.option("--inside", type=click.Path(path_type=Path), hidden=True)
def main(cases, quick, delta_python, ducklake_python, inside):
    """Run all cases, or the named ones, each in a process of its own."""
    if inside:
        rows = import_module(f"tests.benchmarks.cases.{cases[0]}").run(inside, quick)
        (inside / "rows.json").write_text(json.dumps([attrs.asdict(row) for row in rows]))
        return
    rows, failed = [], []
    pythons = {"delta": delta_python, "corrections": ducklake_python, "ducklake": ducklake_python}
    pythons["dbt"] = sys.executable if os.environ.get("DBT") else None
    for case in cases or CASES:
        if not (python := pythons.get(case, sys.executable)):
            click.echo(f"{case}: left out, since its peer is not set up. See docs/performance.md.", err=True)
        elif (found := run_case(case, python, quick)) is None:
            failed.append(case)
        else:
            rows += found
    click.echo("| Work | lowlevel | Compared with | That | Ratio | Target |\n|---|--:|---|--:|--:|---|")
    click.echo("\n".join(row.as_markdown() for row in rows))
    click.echo(f"\n{machine()}")
    if failed:
        raise click.ClickException(f"These cases failed: {', '.join(failed)}.")


def run_case(case, python, quick):
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="lowlevel-benchmark-") as folder:
        command = [python, "-m", "tests.benchmarks", case, "--inside", folder, *["--quick"] * quick]
        environment = {**os.environ, "LOWLEVEL_SPARK_STATE": f"{folder}/spark-state"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        environment["PYTHONPATH"] = str(CHECKOUT)
        code = copy_of_benchmarks(Path(folder, "code"))
        if subprocess.run(command, cwd=code, env=environment, stdout=sys.stderr).returncode:
            return None
        rows = [Row(**row) for row in json.loads(Path(folder, "rows.json").read_text())]
    click.echo("\n".join([f"{case}: {time.monotonic() - started:.0f} s", *map(Row.as_markdown, rows)]), err=True)
    return rows


def copy_of_benchmarks(folder):
    """Each build looks at the data files in its transforms' package, which here would be all the tests' fixtures."""
    shutil.copytree(CHECKOUT / "tests/benchmarks", folder / "tests/benchmarks")
    for name in ("__init__.py", "support.py"):
        shutil.copy(CHECKOUT / "tests" / name, folder / "tests")
    return folder


def machine():
    from lowlevel.engines.spark.startup.java import find_java

    cpuinfo = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    models = [line.partition(":")[2].strip() for line in cpuinfo.splitlines() if line.startswith("model name")]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    installed = {package.name.lower(): package.version for package in metadata.distributions()}
    return (
        f"{os.cpu_count()} cores ({models[0] if models else platform.processor()}), "
        f"{memory / 2**30:.0f} GiB, {platform.system()}, Python {platform.python_version()}, "
        f"Java {find_java(installed['pyspark']).major}, "
        + ", ".join(f"{name} {installed[name]}" for name in PACKAGES if name in installed)
        + "."
    )


if __name__ == "__main__":
    main()
