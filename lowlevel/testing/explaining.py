"""The error messages of `verify`, and the test to paste that reproduces a failure."""

from __future__ import annotations

import inspect
import re
import shlex
import sys
import textwrap
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from lowlevel.contract.names import count
from lowlevel.declare.transforms import Transform, has_markers
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.testing.advice import advise
from lowlevel.testing.chains import Chain
from lowlevel.testing.comparing import TOLERANCE, Difference, brief
from lowlevel.testing.histories import Content, InputChange, at_once
from lowlevel.testing.runner import Failure, FreshBuildError, HistoryRunner, Outputs

_SHOWN_ROWS = 4
_VERBS = {"snapshot": "snapshot of", "append": "append to", "update": "replace in", "delete": "delete from"}


def describe_failure(failure: Failure, runner: HistoryRunner, complete: Outputs) -> str:
    """The failing history step by step, the rows that differ, a likely cause, and a test."""
    reference = "what `expected` gives" if runner.expected else "one fresh build of the same inputs"
    if failure.error:
        headline = f"{failure.transform.name} fails after this history, although its inputs are fine for a fresh build."
    else:
        headline = f"After this history, {failure.transform.name} differs from {reference}."
    parts = [headline, _steps(failure, runner.chain), *_differences(failure.differences), *advise(failure, complete)]
    return "\n\n".join([*parts, f"To keep this as a test:\n\n{as_test(failure, runner)}"])


def describe_nondeterminism(chain: Chain, given: str, found: Mapping[str, Difference], columns: list[str]) -> str:
    """How two fresh builds of `given` differ. It suggests ignoring `columns`, if there are any."""
    headline = f"{chain.producer(next(iter(found))).name} is not deterministic: two fresh builds of {given} differ."
    advice = "Break ties, sort what you collect and seed what is random"
    if columns:
        advice += f"; or leave the difference out with ignore_columns={columns!r}"
    return "\n\n".join([headline, *_differences(found), f"{advice}."])


def describe_fresh_build_error(chain: Chain, error: FreshBuildError) -> str:
    """The inputs on which even a fresh build fails, and how to rule them out."""
    state = [f"  {line}" for change in at_once(error.state).changes for line in _change(change)]
    return "\n".join(
        [
            f"{chain.name} works on the whole sample, but even a fresh build fails on these inputs:",
            *state,
            f"{type(error.__cause__).__name__}: {error.__cause__}",
            "If they cannot occur, name an input in `fixed`, or leave a kind such as 'resend' out of `changes`.",
        ]
    )


def describe_stored_difference(transform: Transform, found: Mapping[str, Difference]) -> str:
    """How a transform's real outputs differ from a fresh build's, and how to mend them."""
    headline = f"In the store, {transform.name} differs from one fresh build of the inputs that its last build saw."
    advice = (
        "Older code or other parameters may have left this. If `lowlevel verify` fails too, mend the transform first. "
        f"To redo its outputs: lowlevel build {shlex.quote(transform.output_paths[0])} --snapshot\n"
        "If it keeps a history that its inputs no longer hold, give it `skip = true` in lowlevel.toml instead."
    )
    return "\n\n".join([headline, *_differences(found), advice])


def _differences(found: Mapping[str, Difference]) -> list[str]:
    return [f"{output} has\n{textwrap.indent(str(each), '  ')}" for output, each in found.items()]


def _steps(failure: Failure, chain: Chain) -> str:
    lines = []
    for number, (step, jobs) in enumerate(zip(failure.history, failure.builds, strict=True), 1):
        details = [line for change in step.changes for line in _change(change)]
        outcomes = [(transform, str(built)) for transform, built in jobs]
        if failure.error and number == len(failure.history):
            outcomes.append((failure.transform, f"{type(failure.error).__name__}: {failure.error}"))
        build = "forced build" if step.force else "build"
        for transform, outcome in outcomes:
            details.append(f"{build} of {transform.name}: {outcome}" if chain.transforms[1:] else f"{build}: {outcome}")
        if not outcomes:
            details.append(f"{build}: failed, as a fresh one does")
        lines += [f"{number:>2}. {details[0]}", *(f"    {line}" for line in details[1:])]
    return "\n".join(lines)


def _change(change: InputChange) -> list[str]:
    if change.removed is not None:
        lines = _rows(f"take out of {change.dataset}:", change.removed)
        return lines + [line for path, rows in change.files.items() for line in _rows(f"and put in {path},", rows)]
    lines = [] if change.files else [f"{_VERBS[change.kind]} {change.dataset}: no files"]
    for path, data in change.files.items():
        opening = f"and {path}" if lines else f"{_VERBS[change.kind]} {change.dataset}: {path}"
        if change.kind == "delete":
            lines.append(opening)
        elif isinstance(data, bytes):
            lines.append(f"{opening}, {count(len(data), 'byte')}")
        else:
            lines += _rows(f"{opening},", data)
    return lines


def _rows(opening: str, rows: pa.Table) -> list[str]:
    shown = [f"  {brief(row)}" for row in to_pylist(rows.slice(0, _SHOWN_ROWS))]
    return [f"{opening} {count(len(rows), 'row')}", *shown, *(["  ..."] if len(rows) > _SHOWN_ROWS else [])]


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

    sources = [_importable(transform) for transform in runner.chain.transforms]
    variables = [variable for variable, _ in sources]
    body = [f"scenario.{name}.update({_literal(dict(given))})" for name, given in runner.settings.items() if given]
    for step, jobs in zip(failure.history, failure.builds, strict=True):
        for change in step.changes:
            files = ", ".join(map(repr, change.files)) if change.kind == "delete" else code(change.files)
            if change.kind == "correct":
                body.append(f"scenario.replace_rows({change.dataset!r}, {files}, keys={code(change.keys)})")
            else:
                body.append(f"scenario.{change.kind}({change.dataset!r}, {files})")
        ran = [transform for transform, _ in jobs] + ([failure.transform] if step is failure.history[-1] else [])
        force = ", force=True" if step.force else ""
        pairs = zip(runner.chain.transforms, variables, strict=True)
        built = [variable for transform, variable in pairs if transform in ran]
        body += [f"scenario.build({variable}{force})" for variable in built]
    options = f", ignore_columns={sorted(runner.ignore_columns)!r}" if runner.ignore_columns else ""
    options += f", tolerance={runner.tolerance!r}" if runner.tolerance != TOLERANCE else ""
    if runner.expected or (runner.tolerates_deletes and any(".delete(" in line for line in body)):
        body += [
            f"scenario.assert_holds({path!r}, {code(failure.wanted[path])}{options})" for path in failure.differences
        ]
    else:
        chain = built[0] if len(built) == 1 else f"[{', '.join(built)}]"
        body.append(f"scenario.assert_matches_fresh_build({chain}{options})")
    body[:0] = [f"{name} = pa.schema({_fields(schema)})" for schema, name in schemas.items()]

    text = "\n".join(body)
    imports = [f"import {module}" for module in ("datetime", "decimal", "zoneinfo") if f"{module}." in text]
    if schemas:
        imports.append("import pyarrow as pa")
    imports += dict.fromkeys(f"from {module} import {name.split('(')[0]}" for name, module in sources if module)
    test_name = re.sub(r"\W+", "_", failure.transform.name).lower()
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
