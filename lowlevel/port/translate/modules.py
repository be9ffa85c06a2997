"""A whole file."""

from __future__ import annotations

import ast

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, code
from lowlevel.port.python.comments import as_docstring, is_javadoc
from lowlevel.port.python.imports import library_imports
from lowlevel.port.python.ordering import Chunk, in_running_order
from lowlevel.port.python.tree import Blank, Block, comment, function_def
from lowlevel.port.translate.classes import chunks, members
from lowlevel.port.translate.context import Context, Frame, Unit


def module_tree(unit: Unit) -> Block:
    module = unit.module
    top = members(module.root.named_children)
    classes = {cls.node: cls for cls in module.classes}
    header = unit.comments.take(
        *(node for each in top if each.node not in classes for node in (*each.before, *each.after))
    )
    definitions: list[Chunk] = []
    taken = set(module.python_names)
    for member in top:
        if cls := classes.get(member.node):
            describes_file = (
                not definitions and not cls.has_instances and member.before and is_javadoc(member.before[-1])
            )
            if describes_file and unit.comments.take(member.before[-1]):
                header += as_docstring(member.before[-1])
            definitions += chunks(unit, cls, member, taken)
    body = in_running_order(definitions) + unit.comments.within(module.root)
    imports = library_imports(body, unit.references.package) + unit.references.imports(at_end=False)
    if late := unit.references.imports(at_end=True):
        body += [Blank(), comment("Imported last, because these import this module too.")]
        body += [part for each in late for part in (each, comment("noqa: E402", trails=True))]
    if late or any(cls.has_instances for cls in module.classes):
        imports.insert(0, ast.ImportFrom("__future__", [ast.alias("annotations")], 0))
    return [*header, Blank(), *imports, Blank(), *body]


def refused_module(unit: Unit, error: Untranslatable) -> Block:
    """The whole file as a comment, in a module that raises when any of its names is asked for."""
    cls = unit.module.classes[0]
    refusal = Context(unit, cls, Frame(cls.node, set())).refuse(unit.module.root, error)
    special = ast.If(code('name.startswith("__")'), [ast.Raise(code("AttributeError(name)"))], [])
    return [function_def("__getattr__", [ast.arg("name", atom("str"))], atom("object"), [special, *refusal])]
