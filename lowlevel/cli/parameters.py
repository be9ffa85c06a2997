"""The values of `--param`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import click

from lowlevel.runtime.config import CONFIG_FILE
from lowlevel.runtime.project import Project


def parse_parameters(project: Project, params: Iterable[str]) -> dict[str, Any]:
    """A value is text, unless lowlevel.toml gives that parameter a number or a boolean."""
    return dict(_parse(text, project.config.parameters) for text in params)


def _parse(text: str, defaults: Mapping[str, Any]) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise click.BadParameter(f"{text!r} is not NAME=VALUE.", param_hint="--param")
    default = defaults.get(name, "")
    if not isinstance(default, str | int | float):
        raise click.BadParameter(
            f"{name} is a {type(default).__name__}; set it in {CONFIG_FILE}.", param_hint="--param"
        )
    try:
        return name, click.types.convert_type(type(default))(value)
    except click.BadParameter as error:
        raise click.BadParameter(error.message, param_hint=f"--param {name}") from None
