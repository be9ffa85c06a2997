"""Options that several commands share."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

import click

from lowlevel.store.records import DEFAULT_BRANCH

_Command = TypeVar("_Command", bound=Callable[..., Any])
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

branch_option = click.option(
    "--branch", "-b", default=DEFAULT_BRANCH, show_default=True, metavar="NAME", help="The branch to use."
)
fallback_option = click.option(
    "--fallback",
    multiple=True,
    default=[DEFAULT_BRANCH],
    show_default=True,
    metavar="NAME",
    help="Branch to read if a dataset is not on --branch. Repeatable; tried in order.",
)
_format_option = partial(
    click.option, "--format", "output_format", default="table", show_default=True, help="Output format."
)
format_option = _format_option(type=click.Choice(["table", "json"]))
rows_format_option = _format_option(type=click.Choice(["table", "json", "csv"]))
TABLE_ROWS = 50


def _split_pairs(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("it takes NAME=VALUE.", param_hint="--option")
    return dict(pair.split("=", 1) for pair in pairs)


location_options = click.option(
    "--option",
    "options",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_split_pairs,
    help="An option for the location, such as an S3 endpoint or region. Repeatable.",
)


def build_options(command: _Command) -> _Command:
    """The arguments that `build` and `plan` share."""
    options = [
        click.argument("targets", nargs=-1, metavar="[TARGET]..."),
        click.option("--only", is_flag=True, help="Leave out what the targets depend on."),
        click.option("--downstream", is_flag=True, help="Make a target of all that depends on the targets."),
        click.option("--exclude", multiple=True, metavar="TARGET", help="Leave out this transform. Repeatable."),
        click.option("--force", is_flag=True, help="Run the targets even if they are up to date."),
        click.option("--snapshot", is_flag=True, help="Drop the targets' baselines, so that every input is NEW_VIEW."),
        click.option("--param", "params", multiple=True, metavar="NAME=VALUE", help="Set a context parameter."),
        branch_option,
        fallback_option,
        format_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


class Count(click.IntRange):
    """An integer with a minimum, that fits the 64 bits of SQL, Arrow and `islice`."""

    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        """Parse it as `IntRange` does, and refuse more than 10**18."""
        number = int(super().convert(value, param, ctx))
        if number > 10**18:
            self.fail(f"{number} is too large. The limit is 10**18.", param, ctx)
        return number


def age(text: str) -> timedelta:
    """A click type for ages such as `90m` or `7d`. It raises no `ValueError`, whose message click 8.2.0 drops."""
    match = re.fullmatch(r"(\d+)([smhdw])", "0s" if text == "0" else text)
    if match is None:
        raise click.BadParameter(f"{text!r} is not an age such as 0, 30s, 90m, 12h, 7d or 2w.")
    try:
        return timedelta(**{_UNITS[match[2]]: float(match[1])})
    except OverflowError:
        raise click.BadParameter(f"{text} is too large. The limit is {timedelta.max.days}d.") from None


def _split_at_commas(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    return [part.strip() for part in text.split(",")] if text else None


def pairs_option(flag: str, name: str, metavar: str, help: str) -> Callable[[_Command], _Command]:
    """A repeatable option whose values, such as `postcode=string`, become a dict."""

    def split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
        if not all("=" in value for value in values):
            raise click.BadParameter(f"write it as {metavar}.")
        return dict(value.rsplit("=", 1) for value in values)

    return click.option(flag, name, metavar=metavar, multiple=True, callback=split, help=f"{help} Repeatable.")


# These are for `verify` and `port --check`, which sample and compare in the same way.
rows_option = click.option(
    "--rows", default=300, show_default=True, type=Count(2), help="Rows to sample of each input."
)
changes_option = click.option(
    "--changes",
    metavar="KIND,...",
    callback=_split_at_commas,
    help="Test only these kinds of change: append, late, resend, empty, force, replace, delete, snapshot; "
    "and in verify also correct, remove, move, schema.",
)
ignore_column_option = click.option(
    "--ignore-column",
    "ignore_columns",
    metavar="NAME",
    multiple=True,
    help="Column to leave out of the comparison. Repeatable.",
)
