"""The error messages of `verify`, and the test to paste that reproduces a failure."""

from __future__ import annotations

import inspect
import re
import sys
import textwrap
from collections.abc import Collection, Mapping
from typing import Any

import pyarrow as pa

from lowlevel.contract.enums import ModificationType, ReadRange, WriteMode
from lowlevel.contract.names import count
from lowlevel.declare.transforms import Transform, has_markers
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.testing.comparing import TOLERANCE, Difference, brief
from lowlevel.testing.histories import Content, InputChange, at_once
from lowlevel.testing.runner import Failure, FreshBuildError, HistoryRunner
from lowlevel.testing.scenario import Built

_SHOWN_ROWS = 4
_VERBS = {"snapshot": "snapshot of", "append": "append to", "update": "replace in", "delete": "delete from"}


def describe_failure(failure: Failure, runner: HistoryRunner) -> str:
    """The failing history step by step, the rows that differ, a likely cause, and a test."""
    reference = "what `expected` gives" if runner.expected else "one fresh build of the same inputs"
    if failure.error:
        headline = f"{runner.transform.name} fails after this history, although its inputs are fine for a fresh build."
    else:
        headline = f"After this history, {runner.transform.name} differs from {reference}."
    parts = [headline, _steps(failure), *_differences(failure.differences)]
    if advice := _advice(failure, runner.transform.guards.snapshot_inputs):
        parts.append(advice)
    return "\n\n".join([*parts, f"To keep this as a test:\n\n{as_test(failure, runner)}"])


def describe_nondeterminism(
    transform: Transform, given: str, found: Mapping[str, Difference], columns: list[str]
) -> str:
    """How two fresh builds of `given` differ. It suggests ignoring `columns`, if there are any."""
    headline = f"{transform.name} is not deterministic: two fresh builds of {given} differ."
    advice = "Break ties, sort what you collect and seed what is random"
    if columns:
        advice += f"; or leave the difference out with ignore_columns={columns!r}"
    return "\n\n".join([headline, *_differences(found), f"{advice}."])


def describe_fresh_build_error(transform: Transform, error: FreshBuildError) -> str:
    """The inputs on which even a fresh build fails, and how to rule them out."""
    state = [f"  {line}" for change in at_once(error.state).changes for line in _change(change)]
    return "\n".join(
        [
            f"{transform.name} works on the whole sample, but even a fresh build fails on these inputs:",
            *state,
            f"{type(error.__cause__).__name__}: {error.__cause__}",
            "If they cannot occur, name an input in `fixed`, or leave a kind such as 'resend' out of `changes`.",
        ]
    )


def _differences(found: Mapping[str, Difference]) -> list[str]:
    return [f"{output} has\n{textwrap.indent(str(each), '  ')}" for output, each in found.items()]


def _steps(failure: Failure) -> str:
    lines = []
    for index, step in enumerate(failure.history):
        details = [line for change in step.changes for line in _change(change)]
        build = "forced build" if step.force else "build"
        if index < len(failure.builds):
            details.append(f"{build}: {failure.builds[index]}")
        else:
            details.append(f"{build}: {type(failure.error).__name__}: {failure.error}")
        lines += [f"{index + 1:>2}. {details[0]}", *(f"    {line}" for line in details[1:])]
    return "\n".join(lines)


def _change(change: InputChange) -> list[str]:
    lines = [] if change.files else [f"{_VERBS[change.kind]} {change.dataset}: no files"]
    for path, data in change.files.items():
        opening = f"and {path}" if lines else f"{_VERBS[change.kind]} {change.dataset}: {path}"
        if change.kind == "delete":
            lines.append(opening)
        elif isinstance(data, bytes):
            lines.append(f"{opening}, {count(len(data), 'byte')}")
        else:
            lines.append(f"{opening}, {count(len(data), 'row')}")
            lines += [f"  {brief(row)}" for row in to_pylist(data.slice(0, _SHOWN_ROWS))]
            if len(data) > _SHOWN_ROWS:
                lines.append("  ...")
    return lines


def _advice(failure: Failure, snapshot_inputs: Collection[str]) -> str | None:
    """What the last build's own choices say about the cause."""
    if failure.error:
        return "If it is meant to refuse this kind of change, leave the kind out of `changes`."
    if len(failure.builds) == 1:
        return None
    built: Built = failure.builds[-1]
    modes = set(built.modes.values())
    partly = [name for name, parts in built.ranges.items() if parts == {ReadRange.UNPROCESSED}]
    partly = [name for name in partly if built.types[name] is not ModificationType.NEW_VIEW]
    for name, kind in built.types.items():
        is_outdated = kind in (ModificationType.UPDATED, ModificationType.NEW_VIEW) and name not in snapshot_inputs
        if is_outdated and WriteMode.SNAPSHOT not in modes:
            return (
                f"{name} was {kind}, so the results of its earlier rows may be outdated. Only a SNAPSHOT removes them."
            )
    if not modes and built.types:
        return "The job wrote nothing. If it is meant to wait for more rows, call abort_job()."
    if modes == {WriteMode.SNAPSHOT} and partly:
        return (
            f"A SNAPSHOT replaces the whole output, but only the UNPROCESSED part of {partly[0]} was read. "
            "Whatever earlier rows should contribute has to be merged in from previous()."
        )
    if modes == {WriteMode.UPDATE} and all(ReadRange.ENTIRE_VIEW in parts for parts in built.ranges.values()):
        return "An UPDATE adds to the output, but the ENTIRE_VIEW that was read holds rows that it already has."
    if modes == {WriteMode.UPDATE}:
        return "An UPDATE is right only if the new rows' result does not depend on earlier rows, and changes none."
    return None


def as_test(failure: Failure, runner: HistoryRunner) -> str:
    """The source of a pytest test that replays the failing history with the `scenario` fixture."""
    schemas: dict[pa.Schema, str] = {}

    def code(data: Content | bytes | None) -> str:
        if isinstance(data, Mapping):
            return "{" + ", ".join(f"{path!r}: {code(each)}" for path, each in data.items()) + "}"
        if not isinstance(data, pa.Table):
            return repr(data)
        name = schemas.setdefault(data.schema, f"schema_{len(schemas) + 1}" if schemas else "schema")
        return f"pa.Table.from_pylist({_literal(to_pylist(data))}, {name})"

    variable, module = _importable(runner.transform)
    body = [f"scenario.{name}.update({_literal(dict(given))})" for name, given in runner.settings.items() if given]
    for step in failure.history:
        for change in step.changes:
            files = ", ".join(map(repr, change.files)) if change.kind == "delete" else code(change.files)
            body.append(f"scenario.{change.kind}({change.dataset!r}, {files})")
        body.append(f"scenario.build({variable}, force=True)" if step.force else f"scenario.build({variable})")
    options = f", ignore_columns={sorted(runner.ignore_columns)!r}" if runner.ignore_columns else ""
    options += f", tolerance={runner.tolerance!r}" if runner.tolerance != TOLERANCE else ""
    if runner.expected or (runner.tolerates_deletes and any(".delete(" in line for line in body)):
        body += [
            f"scenario.assert_holds({path!r}, {code(failure.wanted[path])}{options})" for path in failure.differences
        ]
    else:
        body.append(f"scenario.assert_matches_fresh_build({variable}{options})")
    body[:0] = [f"{name} = pa.schema({_fields(schema)})" for schema, name in schemas.items()]

    text = "\n".join(body)
    imports = [f"import {module}" for module in ("datetime", "decimal", "zoneinfo") if f"{module}." in text]
    if schemas:
        imports.append("import pyarrow as pa")
    if module:
        imports.append(f"from {module} import {variable.split('(')[0]}")
    test_name = re.sub(r"\W+", "_", runner.transform.name).lower()
    return "\n".join(
        [*imports, "", "", f"def test_{test_name}_history(scenario):", textwrap.indent(text, "    ")]
    ).lstrip()


def _importable(transform: Transform) -> tuple[str, str | None]:
    """An expression for the transform, and the module that has it, if one does."""
    function = transform.function
    name, _, method = transform.name.partition(".")
    owner = type(function.__self__) if inspect.ismethod(function) else function
    module = sys.modules.get(owner.__module__)
    # A builder's result has its datasets from the builder, so the bare function would not do.
    found = module and owner.__module__ != "__main__" and getattr(module, name, None) is owner and has_markers(function)
    return f"{name}().{method}" if method else name, owner.__module__ if found else None


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name!r}: {_literal(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items},)"
    text = repr(value)
    if isinstance(value, float) and text in ("nan", "inf", "-inf"):
        return f"float({text!r})"
    return f"decimal.{text}" if text.startswith("Decimal(") else text


def _fields(fields: pa.Schema | pa.StructType) -> str:
    return "{" + ", ".join(f"{field.name!r}: {_type(field.type)}" for field in fields) + "}"


def _type(kind: pa.DataType) -> str:
    """Code for one of the types that a store holds."""
    if pa.types.is_struct(kind):
        return f"pa.struct({_fields(kind)})"
    if pa.types.is_map(kind):
        return f"pa.map_({_type(kind.key_type)}, {_type(kind.item_type)})"
    if pa.types.is_list(kind):
        return f"pa.list_({_type(kind.value_type)})"
    if pa.types.is_timestamp(kind):
        return f"pa.timestamp({kind.unit!r}, {kind.tz!r})"
    names = {"bool": "bool_()", "float": "float32()", "double": "float64()", "date32[day]": "date32()"}
    return "pa." + (str(kind) if pa.types.is_decimal(kind) else names.get(str(kind), f"{kind}()"))
