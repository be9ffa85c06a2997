"""Manual registration, whose strings name Java parameters and packages."""

from __future__ import annotations

import ast

from attrs import evolve

from lowlevel.port.findings import Untranslatable
from lowlevel.port.library import table
from lowlevel.port.library.members import Members
from lowlevel.port.python.naming import common_package, subpackage
from lowlevel.port.source import syntax
from lowlevel.port.source.types import STRING
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.methods import PROFILES_NOTE
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()


def _with_first(ctx: Context, found: Call, text: str) -> Value | None:
    arguments = [Value(ast.Constant(text), STRING), *found.arguments[1:]]
    return table.apply(ctx, f"{found.receiver.type.name}.{found.name}", evolve(found, arguments=arguments))


@MEMBERS.handle(
    *(
        f"{level}LevelTransform.Builder.putParameterTo{side}Alias"
        for level in ("Low", "High")
        for side in ("Input", "Output")
    ),
    takes=2,
)
def _parameter(ctx: Context, found: Call) -> Value | None:
    wanted = found.arguments[0].constant
    methods = [method for cls in ctx.program.classes.values() for method in cls.methods if method.is_compute]
    names = {each.python_name for method in methods for each in method.parameters if each.name == wanted}
    if len(names) != 1:
        raise Untranslatable("cannot tell which parameter of a compute function this names, so it cannot be renamed")
    return _with_first(ctx, found, names.pop())


@MEMBERS.handle("Pipeline.autoBindFromPackage", takes=1)
def _package(ctx: Context, found: Call) -> Value | None:
    wanted = found.arguments[0].constant or "?"
    if not any(f"{module.package}.".startswith(f"{wanted}.") for module in ctx.program.modules):
        raise Untranslatable("this package is not in the sources that were given")
    is_below = len(wanted.split(".")) > len(common_package(ctx.program))
    return _with_first(ctx, found, ".".join((ctx.unit.references.package, *subpackage(wanted, ctx.program) * is_below)))


@MEMBERS.handle("LowLevelTransform.Builder.transformProfiles", "HighLevelTransform.Builder.transformProfiles")
def _profiles(ctx: Context, found: Call) -> None:
    ctx.note(found.node, PROFILES_NOTE)


@MEMBERS.handle("DataFrameWriter.write", "FoundryOutput.getFileSystem")
def _write(ctx: Context, found: Call) -> None:
    """Leaves the translation to the table, and points out Java's most costly default."""
    method = ctx.frame.node
    calls = (node for node in syntax.walk(method) if node.type == "method_invocation")
    readers = ("readForRange", "getFileSystem")
    reads_part = any(
        syntax.name_of(each) in readers and syntax.parts(syntax.child(each, "arguments")) for each in calls
    )
    if not found.arguments and reads_part and "UPDATE" not in syntax.mentioned_names(method):
        message = (
            "no mode means SNAPSHOT, which the port spells out; after an UNPROCESSED read it drops all earlier rows"
        )
        ctx.note(found.node, message)
