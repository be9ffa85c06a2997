"""`--param`: its values, and the check that its names mean something to the project."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import click

from lowlevel.cli.project import CONFIG_FILE, Project
from lowlevel.cli.terminal import warn
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.digest.code import Digests
from lowlevel.declare.pipeline import Pipeline
from lowlevel.runtime.request import Request

# Neither a path, nor the start of a computed name such as f"limit_{region}".
_WHOLE_NAME = re.compile(r"[^\W_]([\w.-]*[^\W_])?")


def parse_parameter(text: str, defaults: Mapping[str, Any]) -> tuple[str, Any]:
    """A value is text, unless lowlevel.toml gives that parameter a number or a boolean."""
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


def check_parameter_names(project: Project, pipeline: Pipeline, request: Request) -> None:
    """Refuse a name that is nearly a known one, since the build would commit rows made with the default.

    Any other unknown name only gets a warning: code may compute its names, or pass all parameters on.
    """
    undeclared = request.parameters.keys() - project.parameters.keys()
    known = {*project.parameters, *_names_in_code(pipeline)} if undeclared else set()
    for name in sorted(undeclared - known):
        problem = f"Neither {CONFIG_FILE} nor the project's code names the parameter {name!r}."
        if hint := did_you_mean(name, filter(_WHOLE_NAME.fullmatch, known)):
            raise click.UsageError(f"{problem}{hint} If the name is right, list it under [parameters].")
        warn(problem)


def _names_in_code(pipeline: Pipeline) -> set[str]:
    digests = Digests()
    sources = {source for transform in pipeline.transforms for source in transform.code_in(digests).sources}
    return {text for source in sources for text in source.syntax.strings}
