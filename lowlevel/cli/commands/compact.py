"""`lowlevel compact`: merges small table files."""

from __future__ import annotations

import click

from lowlevel.cli.notices import require_branch
from lowlevel.cli.options import Count, branch_option
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import say
from lowlevel.store.upkeep.compaction import TARGET_BYTES

_MIB = 2**20


@click.command()
@click.argument("datasets", nargs=-1, metavar="[DATASET]...")
@click.option(
    "--target-mib", type=Count(1), default=TARGET_BYTES // _MIB, show_default=True, help="Target file size, in MiB."
)
@branch_option
def command(datasets: tuple[str, ...], target_mib: int, branch: str) -> None:
    """Merge small table files, in these datasets or in all. Downstream transforms stay incremental."""
    store = current_store()
    require_branch(store, branch)
    for path in datasets or [path for path in store.datasets() if store.dataset(path, branch).exists()]:
        with Progress(f"compacting {path}"):
            outcome = store.dataset(path, branch).compact(target_mib * _MIB)
        say(f"{path}: {outcome}")
