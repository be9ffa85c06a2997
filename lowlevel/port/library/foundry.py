"""Manual registration, whose strings name Java parameters and packages."""

from __future__ import annotations

import ast
import re

from attrs import evolve
from tree_sitter import Node

from lowlevel.contract.formats import FORMATS
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library import table
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import call, code
from lowlevel.port.python.naming import common_package, subpackage
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import declaration_of
from lowlevel.port.source.types import STRING, Type
from lowlevel.port.translate.annotations import name_profiles
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import NOTHING, Call, Value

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
    # Two classes may have had to rename one parameter differently.
    statement = next(
        (each for each in syntax.ancestors(found.node) if each.type.endswith(("statement", "declaration"))), found.node
    )
    methods = [each for each in methods if each.owner.name in syntax.mentioned_names(statement)] or methods
    parameters = [each for method in methods for each in method.parameters]
    renamed = {each.name: each.python_name for each in parameters if wanted in (None, each.name)}
    if not renamed or any(renamed.get(each.name, each.python_name) != each.python_name for each in parameters):
        raise Untranslatable("cannot tell which parameter of a compute function this names, so it cannot be renamed")
    if wanted is not None:
        return _with_first(ctx, found, renamed[wanted])
    names = ast.Dict([*map(ast.Constant, renamed)], [*map(ast.Constant, renamed.values())])
    first = Value(ast.Subscript(names, found.arguments[0].code), STRING)
    return table.apply(
        ctx, f"{found.receiver.type.name}.{found.name}", evolve(found, arguments=[first, found.arguments[1]])
    )


@MEMBERS.handle("Pipeline.autoBindFromPackage", takes=1)
def _package(ctx: Context, found: Call) -> Value | None:
    wanted = found.arguments[0].constant
    if wanted is None:
        raise Untranslatable("a package whose name is not a constant cannot be renamed")
    if not any(f"{each.package}.".startswith(f"{wanted}.") for each in ctx.program.modules if not each.is_test):
        ctx.note(found.node, f"the sources have no package {wanted}, so this binds nothing")
        return NOTHING
    is_below = len(wanted.split(".")) > len(common_package(ctx.program))
    return _with_first(ctx, found, ".".join((ctx.unit.references.package, *subpackage(wanted, ctx.program) * is_below)))


@MEMBERS.handle("LowLevelTransform.Builder.transformProfiles", "HighLevelTransform.Builder.transformProfiles")
def _profiles(ctx: Context, found: Call) -> None:
    name_profiles(ctx, syntax.child(found.node, "arguments"))


@MEMBERS.handle(
    "LowLevelTransform.Builder.computeFunctionInstance", "HighLevelTransform.Builder.computeFunctionInstance", takes=1
)
def _instance(ctx: Context, found: Call) -> Value | None:
    """A class with no state has become a function."""
    cls = ctx.program.class_of(found.arguments[0].type)
    methods = [each for each in cls.methods if each.is_compute] if cls and not cls.has_instances else []
    if not cls or not methods:
        return None
    function = ctx.unit.references.to(cls.module, methods[0].python_name, qualified=False, on_import=False)
    return evolve(found.receiver, code=code("a.compute_function_instance(b)", a=found.receiver.code, b=function))


@MEMBERS.handle("LowLevelTransform.Builder.build", "HighLevelTransform.Builder.build", takes=0)
def _build(ctx: Context, found: Call) -> Value | None:
    """A transform keeps the bare name of its class only where the class is sure to make no other."""
    method = ctx.frame.node
    is_once = method.type == "method_declaration" and syntax.name_of(method) == "define" and not ctx.repeats
    instances = [_instance_given(each) for each in syntax.walk(found.node)]
    everywhere = [_instance_given(each) for each in syntax.walk(ctx.cls.node)]
    if is_once and [everywhere.count(each) for each in instances if each] == [1]:
        return None
    return Value(call("java.named_after_output", found.receiver.code), Type(found.receiver.type.name.partition(".")[0]))


def _instance_given(node: Node) -> str | None:
    """The class, as it is spelled, if this is a call of `computeFunctionInstance`."""
    if node.type != "method_invocation" or syntax.name_of(node) != "computeFunctionInstance":
        return None
    given = syntax.text(node.children[-1])
    declarator = declaration_of(given.strip("()"), node)
    return re.sub(r"(?s).*?new ([\w.]+).*", r"\1", syntax.text(declarator) if declarator else given)


@MEMBERS.handle("DatasetFormatSettings.Builder.format", takes=1)
def _format(ctx: Context, found: Call) -> Value | None:
    name = found.arguments[0].constant
    if name is None:
        ctx.note(found.node, f"the build fails unless this format is one of {', '.join(FORMATS)}")
    elif name.lower() not in FORMATS:
        ctx.note(found.node, f"lowlevel does not store the format {name}, so this output is Parquet")
        return _with_first(ctx, found, "parquet")
    return None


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
