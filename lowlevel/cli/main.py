"""The `lowlevel` command: finds the subcommands and turns errors into short messages."""

from __future__ import annotations

import gc
import importlib
import io
import logging
import pkgutil
import signal
import sys
from pathlib import Path
from typing import Any

import click

from lowlevel.cli import commands, documents, process
from lowlevel.cli.failures import TRY_AGAIN, describe_failure
from lowlevel.cli.terminal import print_json, warn
from lowlevel.contract.errors import ArgumentError, LowLevelError
from lowlevel.contract.names import printable
from lowlevel.contract.outcomes import CHECKS_LOGGER, ErrorKind

_LIBRARY_LOG = logging.getLogger("lowlevel")


class _Terminated(KeyboardInterrupt):
    """SIGTERM, in the one form for which py4j abandons a call that is under way."""


class _TemporaryFailure(click.ClickException):
    exit_code = TRY_AGAIN


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.name != CHECKS_LOGGER:  # A build prints those with their job.
            warn(record.getMessage())


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        if ctx.obj == process.OWN_PROCESS:
            gc.freeze()  # What has been imported stays to the end, so no collection need look at it.
        return command

    def invoke(self, ctx: click.Context) -> Any:
        handler = _Warnings(logging.WARNING)
        _LIBRARY_LOG.addHandler(handler)
        ctx.call_on_close(lambda: _LIBRARY_LOG.removeHandler(handler))
        try:
            return self._invoke_with_document(ctx)
        except BrokenPipeError:
            raise
        except ArgumentError as error:
            raise click.UsageError(printable(str(error))) from error
        except (LowLevelError, OSError) as error:
            # Only a build is always safe to repeat.
            is_temporary = ctx.invoked_subcommand == "build" and ErrorKind.of(error).is_temporary
            if ctx.params["traceback"] and not is_temporary:
                raise
            text = describe_failure(error) if ctx.params["traceback"] else str(error)
            failure = _TemporaryFailure if is_temporary else click.ClickException
            raise failure(printable(text, keep_lines=True)) from error
        except KeyboardInterrupt as interrupt:
            click.echo("Interrupted. Nothing is half done; `lowlevel log` shows what was committed before.", err=True)
            ctx.exit(128 + (signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT))

    def _invoke_with_document(self, ctx: click.Context) -> Any:
        wants_json = documents.asks_for_json(ctx.args)
        try:
            return super().invoke(ctx)
        except (BrokenPipeError, click.exceptions.Exit):
            raise
        except BaseException as error:
            if wants_json and not documents.has_document():
                print_json(_failure_document(ctx.invoked_subcommand, error))
            raise


def _failure_document(command: str | None, error: BaseException) -> object:
    if command != "build":
        return documents.error_as_json(error)
    from lowlevel.cli.build_output import stopped_build_as_json

    return stopped_build_as_json(error)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--project",
    "-C",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The project's folder. By default, the current folder or its nearest parent with a lowlevel.toml.",
)
@click.option("--traceback", is_flag=True, help="Show the whole traceback of an error.")
@click.version_option(package_name="lowlevel-transforms")
def cli(project: Path | None, traceback: bool) -> None:
    """Incremental transforms in which the author picks the range to read and the mode to write."""


def _terminate(*_: object) -> None:
    raise _Terminated


def _write_utf8() -> None:
    """A pipe or a file would get the locale's encoding, which on Windows cannot encode most of the world's text."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def main() -> None:
    """Run the command line, in a process of its own."""
    _write_utf8()
    # Or a project that sets up logging would print each warning a second time.
    _LIBRARY_LOG.propagate = False
    process.silence_pyspark()
    process.show_project_logging()
    # The default exits at once. An exception deletes the staged files and stops Spark first.
    signal.signal(signal.SIGTERM, _terminate)
    # Imports make many objects and no garbage, and the default has the collector look after every 700.
    gc.set_threshold(50_000)
    try:
        cli(prog_name="lowlevel", obj=process.OWN_PROCESS)
    finally:
        if "pyspark" in sys.modules:
            from lowlevel.engines.spark.startup import launch

            launch.stop()
        gc.freeze()  # Skips a last garbage collection at exit.
