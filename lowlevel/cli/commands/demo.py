"""`lowlevel demo`: runs an example in a temporary store."""

from __future__ import annotations

import importlib
import os
import tempfile

import click


@click.command()
def command() -> None:
    """Run an example Spark transform through three builds, in a temporary store."""
    # The start-up cache would outlive the demo.
    os.environ.setdefault("LOWLEVEL_SPARK_ARCHIVE", "0")
    with tempfile.TemporaryDirectory(prefix="lowlevel-demo-") as folder:
        importlib.import_module("lowlevel.cli.demo").play(folder)
