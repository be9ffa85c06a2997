"""`lowlevel verify`: tests the project's transforms on samples of its own data."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lowlevel.cli.failures import describe_failure
from lowlevel.cli.options import Count, branch_option, changes_option, ignore_column_option, rows_option
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_project, imported
from lowlevel.contract.names import count, printable
from lowlevel.declare.transforms import Transform

if TYPE_CHECKING:
    from lowlevel.testing.projects import VerifyResult


@click.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--exclude", metavar="TARGET", multiple=True, help="A transform or output to leave out. Repeatable.")
@click.option("--chain", is_flag=True, help="Test each target together with the transforms that it depends on.")
@click.option("--against-store", is_flag=True, help="Compare the real outputs with a fresh build of all their input.")
@rows_option
@click.option("--seed", default=0, show_default=True, help="Random seed for the sample and the histories.")
@click.option("--rounds", type=Count(1), help="How often to play each kind of change.  [default: 5, or 1 on Spark]")
@changes_option
@click.option(
    "--fixed", metavar="DATASET", multiple=True, help="An input to leave unchanged, such as a lookup table. Repeatable."
)
@ignore_column_option
@branch_option
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Check that incremental builds give what a fresh build gives.

    Each TARGET is a transform's name or one of its outputs; by default, all. Samples of its inputs are appended, sent
    twice, corrected and deleted in a temporary store. The project's own store is only read. The options add to or
    override a transform's [verify.NAME] table in lowlevel.toml.
    """
    from lowlevel.testing.projects import verify_project

    # A default must not override what lowlevel.toml says.
    choices = {
        name: value
        for name, value in options.items()
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    project = current_project()
    with imported(project), ExitStack() as spinner:

        def start(transform: Transform) -> None:
            spinner.enter_context(Progress(f"verifying {transform.name}"))

        def finish(result: VerifyResult) -> None:
            spinner.close()
            click.echo(f"{printable(result.transform.name)}: {_describe(result)}")

        results = verify_project(project, **choices, on_start=start, on_result=finish, raise_errors=False)
    if failed := sum(result.error is not None for result in results):
        raise click.ClickException(f"{count(failed, 'transform')} did not pass.")


def _describe(result: VerifyResult) -> str:
    if result.error is not None:
        explanation = printable(describe_failure(result.error), keep_lines=True)
        return f"{click.style('FAILED', fg='red', bold=True)}\n\n{explanation}\n"
    if result.skipped_because:
        return f"skipped, as {result.skipped_because}"
    return f"{click.style('ok', fg='green')}, {count(result.builds, 'build')} checked in {result.seconds:.1f} s"
