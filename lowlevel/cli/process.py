"""Process-wide settings that suit a command, and that a library must leave alone."""

from __future__ import annotations

import logging
import sys
import warnings
from pathlib import Path

import click

from lowlevel.cli.failures import is_authors
from lowlevel.contract.names import printable

OWN_PROCESS = "own process"

# The last two print each failed query as a page of JSON.
_NOISY_LOGGERS = ("py4j", "DataFrameQueryContextLogger", "SQLQueryContextLogger")


def silence_pyspark() -> None:
    """Hide PySpark's log messages, without importing it. Every error that it logs is also raised."""
    for name in _NOISY_LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    logging.getLogger().addFilter(_is_not_from_py4j)
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)


def do_without(*modules: str) -> None:
    """Make these modules look as if they were not installed, unless the command runs inside someone else's program."""
    if click.get_current_context().obj == OWN_PROCESS:
        sys.meta_path.insert(0, _Missing(modules))


class _Missing:
    """None in `sys.modules` would not do: pyarrow's compiled code takes that for the module."""

    def __init__(self, modules: tuple[str, ...]) -> None:
        self._modules = modules

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in self._modules:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def show_project_logging() -> None:
    """Print what the project's own code logs from INFO up, and what libraries log from WARNING up.

    As the handler of last resort, this gives way to any that the project sets up, as with `basicConfig`.
    """
    logging.getLogger().setLevel(logging.INFO)
    logging.lastResort = _ProjectLog()


class _ProjectLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("  %(levelname)s %(name)s: %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        try:
            if record.levelno >= logging.WARNING or is_authors(record.pathname):
                click.echo(printable(self.format(record), keep_lines=True), err=True)
        except Exception:
            self.handleError(record)


def _is_not_from_py4j(record: logging.LogRecord) -> bool:
    """Py4J logs an interrupted call, with its traceback, straight to the root logger."""
    return Path(record.pathname).parent.name != "py4j"
