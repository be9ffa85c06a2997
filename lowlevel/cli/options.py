"""Options that several commands share."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, TypeVar

import click

from lowlevel.cli.project import Project
from lowlevel.runtime.request import Request
from lowlevel.store.records import DEFAULT_BRANCH

_Command = TypeVar("_Command", bound=Callable[..., Any])
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

branch_option = click.option("--branch", "-b", default=DEFAULT_BRANCH, show_default=True, metavar="NAME")
fallback_option = click.option(
    "--fallback",
    multiple=True,
    default=[DEFAULT_BRANCH],
    show_default=True,
    metavar="NAME",
    help="Where to find a dataset that the branch lacks. Repeat it for more, in order.",
)
format_option = click.option(
    "--format", "output_format", type=click.Choice(["table", "json"]), default="table", show_default=True
)


def build_options(command: _Command) -> _Command:
    """The arguments of `build` and `plan`: `targets`, `output_format`, and those of `build_request`."""
    options = [
        click.argument("targets", nargs=-1, metavar="[TARGET]..."),
        click.option("--force", is_flag=True, help="Run the targets even if they are fresh. It changes no type."),
        click.option("--snapshot", is_flag=True, help="Drop the targets' baselines, so that every input is NEW_VIEW."),
        click.option("--param", "params", multiple=True, metavar="NAME=VALUE", help="Set a context parameter."),
        branch_option,
        fallback_option,
        format_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def build_request(project: Project, params: tuple[str, ...], **choices: Any) -> Request:
    return project.request(dict(_parameter(text, project.parameters) for text in params), **choices)


def _parameter(text: str, defaults: Mapping[str, Any]) -> tuple[str, Any]:
    """A value is text, unless lowlevel.toml gives that parameter a number or a boolean."""
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise click.BadParameter(f"{text!r} is not NAME=VALUE.", param_hint="--param")
    default = defaults.get(name, "")
    if not isinstance(default, str | int | float):
        raise click.BadParameter(
            f"{name} is a {type(default).__name__}; set it in lowlevel.toml.", param_hint="--param"
        )
    try:
        return name, click.types.convert_type(type(default))(value)
    except click.BadParameter as error:
        raise click.BadParameter(error.message, param_hint=f"--param {name}") from None


def age(text: str) -> timedelta:
    """A click type for ages such as `90m` or `7d`."""
    match = re.fullmatch(r"(\d{1,7})([smhdw])", "0s" if text == "0" else text)
    if match is None:
        raise ValueError(f"{text!r} is not an age such as 0, 30s, 90m, 12h, 7d or 2w.")
    return timedelta(**{_UNITS[match[2]]: int(match[1])})
