"""`lowlevel spark`: the warm server, a Spark that keeps running between builds."""

from __future__ import annotations

import click

from lowlevel.cli.project import current_project
from lowlevel.contract.errors import SetupError
from lowlevel.contract.names import printable
from lowlevel.engines.spark.startup import folders, warm
from lowlevel.runtime.config import CONFIG_FILE

_MAX_IDLE_MINUTES = 10**9
_NOT_RUNNING = "No warm server is running."


def _check_minutes(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if not 0 < value <= _MAX_IDLE_MINUTES:  # A FloatRange would let NaN through.
        raise click.BadParameter(f"it must be above 0, and at most {_MAX_IDLE_MINUTES:,}.")
    return value


@click.group()
def command() -> None:
    """Keep Spark running between builds."""


@command.command()
@click.option(
    "--idle-minutes",
    type=float,
    callback=_check_minutes,
    default=30,
    show_default=True,
    help="Exit once no build has used it for this long.",
)
def start(idle_minutes: float) -> None:
    """Start the warm server: a Spark that builds use instead of starting their own."""
    settings = _settings()
    if named := [key for key in ("spark.master", "spark.remote") if key in settings]:
        raise SetupError(f"{CONFIG_FILE} sets {named[0]}, so this project's builds would not use the warm server.")
    if warm.running() is None:
        click.echo("Starting Spark...", err=True)
    server, is_new = warm.start(settings, idle_minutes * 60)
    if not server.serves(settings):
        raise SetupError(f"A warm server is already running. {warm.MISMATCH}: run `lowlevel spark stop` first.")
    click.echo(f"The warm server is {'running' if is_new else 'already running'}: {_describe(server)}")


@command.command()
@click.pass_context
def status(context: click.Context) -> None:
    """Show whether the warm server is running. The exit status is 0 if so, and 1 if not."""
    server = warm.running()
    if server is None:
        click.echo(_NOT_RUNNING)
        context.exit(1)
    click.echo(f"The warm server is running: {_describe(server)}")
    click.echo(printable(f"Its log is {folders.warm_server() / warm.LOG}."))
    if not server.serves(_settings()):
        click.echo(f"{warm.MISMATCH}, so builds here do not use it.")


@command.command()
def stop() -> None:
    """Stop the warm server. A build that is using it fails, and its running job commits nothing."""
    click.echo("Stopped the warm server." if warm.stop() else _NOT_RUNNING)


def _settings() -> dict[str, str]:
    """The Spark settings of the current project. Empty outside a project."""
    try:
        return current_project().request().spark_start_settings([])
    except SetupError as error:
        if not isinstance(error.__context__, FileNotFoundError):
            raise
        return {}


def _describe(server: warm.Server) -> str:
    return (
        f"Spark {server.spark_version}, process {server.pid}, on 127.0.0.1:{server.port}. "
        f"It exits after {server.idle_seconds / 60:g} idle minutes."
    )
