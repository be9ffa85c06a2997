"""A whole source tree: which class or member a name means, and how the types relate."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field, JavaClass, Method, Module
from lowlevel.port.source.types import (
    INFERRED,
    LAMBDA,
    LIBRARY_PARENTS,
    NULL,
    NUMBERS,
    OBJECT,
    Signature,
    Type,
    array_of,
    functional,
)

_LIBRARIES = (
    *("java.", "javax.annotation.", "scala.", "org.slf4j.", "com.palantir.", "com.google.common."),
    *(
        "org.apache.spark.sql.",
        "org.apache.spark.api.java.",
        "org.apache.spark.storage.",
        "org.apache.spark.TaskContext",
    ),
    *(
        "org.apache.commons.io.",
        "org.apache.commons.codec.",
        "org.apache.commons.lang3.",
        "org.apache.commons.lang.",
        "org.junit.",
        "org.assertj.",
    ),
    *("org.apache.log4j.", "org.apache.logging.log4j.", "org.apache.spark.broadcast.", "org.apache.spark.util."),
)
# These share a simple name with a type that is translated, and behave differently.
_NAMESAKES = (
    *("java.util.Date", "java.nio.file.", "com.google.common.base.Optional"),
    *("scala.collection.Map", "scala.collection.immutable.Map", "scala.collection.immutable.List"),
    *("org.apache.spark.sql.catalyst.expressions.Window", "org.apache.spark.sql.DataFrameWriter"),
)
_BOXING, _TO_OBJECT = 10, 9


class Program:
    def __init__(self, modules: list[Module]) -> None:
        self.modules = modules
        self.classes = {cls.qualified: cls for module in modules for cls in module.classes}
        self._packages = {module.package for module in modules}

    @functools.cached_property
    def called_names(self) -> set[str]:
        """The name of every method and constructor that the sources call or refer to."""
        names = {cls.name for cls in self.classes.values()}
        for node in (node for module in self.modules for node in syntax.walk(module.root)):
            if node.type in ("method_invocation", "method_reference"):
                names.add(syntax.text(node.child_by_field_name("name") or node.children[-1]))
        return names

    def class_of(self, type_: Type) -> JavaClass | None:
        return self.classes.get(type_.name)

    def lineage(self, type_: Type) -> list[Type]:
        """The type and its supertypes, nearest first, without `Object`."""
        found = [type_]
        for current in found:
            if cls := self.class_of(current):
                parents = cls.bases
            else:
                parents = [Type(parent, current.arguments) for parent in LIBRARY_PARENTS.get(current.name, [])]
            found += [each for each in parents if each not in found]
        return found

    def is_a(self, type_: Type, *names: str) -> bool:
        return any(each.name in names for each in self.lineage(type_))

    def ancestry(self, cls: JavaClass) -> list[JavaClass]:
        """The class and those of its supertypes that are in the tree. Superclasses outrank interfaces."""
        found = [self.classes[each.name] for each in self.lineage(cls.type) if each.name in self.classes]
        return sorted(found, key=lambda each: each is not cls and each.kind == "interface")

    def field(self, cls: JavaClass, name: str) -> Field | None:
        return next((each.fields[name] for each in self.ancestry(cls) if name in each.fields), None)

    def methods(self, cls: JavaClass, name: str) -> list[Method]:
        """The overloads of a name, each as the class itself sees it."""
        found: dict[Method, Method] = {}
        for each in self.ancestry(cls):
            for method in each.methods:
                if method.name == name:
                    found.setdefault(method.original, method)
        return list(found.values())

    def functional(self, type_: Type) -> Signature | None:
        """The method that a lambda stands for. An interface of the tree counts if it declares that one alone."""
        cls = self.class_of(type_)
        if cls is None:
            return functional(type_)
        methods = [method for method in cls.methods if not method.is_static]
        if cls.kind != "interface" or cls.bases or len(methods) != 1 or methods[0].body or methods[0].is_varargs:
            return None
        return Signature(methods[0].name, tuple(each.type for each in methods[0].parameters), methods[0].result)

    def distance(self, source: Type, target: Type) -> int | None:
        """How far an argument is from a parameter, for ranking overloads. None if it cannot be passed."""
        if source == INFERRED:
            return 0
        if source == NULL:
            return None if target.is_primitive else _TO_OBJECT if target == OBJECT else 0
        if source == LAMBDA:
            return 0 if self.functional(target) else None
        if target.is_primitive:
            unboxing = 0 if source.is_primitive else _BOXING
            if source.primitive == target.name:
                return unboxing
            if not (source.is_number and target.is_number) or target.name == "char":
                return None
            steps = NUMBERS.index(target.name) - NUMBERS.index(source.primitive)
            return unboxing + steps if steps > 0 else None
        boxing = _BOXING if source.is_primitive else 0
        if target == OBJECT:
            return boxing + _TO_OBJECT * (source != OBJECT)
        if source.name == target.name == "[]":
            exact = source.element.is_primitive or target.element.is_primitive
            return (0 if source == target else None) if exact else self.distance(source.element, target.element)
        names = [each.name for each in self.lineage(source.boxed)]
        return boxing + names.index(target.name) if target.name in names else None

    def named_type(self, name: str, module: Module, within: JavaClass | None) -> Type:
        """The type that a simple or dotted name means in a class."""
        head, *rest = name.split(".")
        if head[0].islower() and rest:
            return self.qualified_type(name)
        for prefix in self._prefixes(module, within):
            if ".".join(filter(None, (prefix, head))) in self.classes:
                return self.qualified_type(".".join(filter(None, (prefix, name))))
            if prefix == module.package and head in module.imports:
                break
        if head in module.imports:
            return self.qualified_type(".".join((module.imports[head], *rest)))
        if name == "Date" and "java.util" in module.wildcards:
            return Type("java.util.Date")
        return Type(name.removeprefix("Map."))

    def qualified_type(self, name: str) -> Type:
        package, _, simple = name.rpartition(".")
        if name in self.classes or package in self._packages:
            return Type(name)
        if not name.startswith(_LIBRARIES) or name.startswith(_NAMESAKES):
            return Type(name)
        outer = package.rpartition(".")[2]
        return Type(f"{outer}.{simple}" if outer[:1].isupper() and outer != "Map" else simple)

    def _prefixes(self, module: Module, within: JavaClass | None) -> Iterator[str]:
        for cls in within.enclosing if within else []:
            yield from (each.qualified for each in self.ancestry(cls))
        yield from (owner for owner, _ in module.static_imports)
        yield module.package
        yield from module.wildcards

    def type_at(
        self, node: Node, module: Module, within: JavaClass | None, given: Mapping[str, Type] | None = None
    ) -> Type:
        """The type that a piece of syntax spells. A type variable is what is `given` for it, or else its bound."""
        if given and syntax.text(node) in given:
            return given[syntax.text(node)]
        inner = syntax.parts(node)
        match node.type:
            case "array_type":
                return with_dimensions(self.type_at(inner[0], module, within, given), node)
            case "generic_type":
                arguments = tuple(self.type_at(each, module, within, given) for each in syntax.parts(inner[1]))
                return Type(self.type_at(inner[0], module, within).name, arguments)
            case "wildcard" | "annotated_type":
                return self.type_at(inner[-1], module, within, given) if inner else OBJECT
            case "type_identifier" if variable := _type_variable(node):
                bounds = [each for bound in syntax.parts(variable, "type_bound") for each in syntax.parts(bound)]
                plain = bounds and bounds[0].type == "type_identifier"
                return self.named_type(syntax.text(bounds[0]), module, within) if plain else OBJECT
        return self.named_type("".join(syntax.text(node).split()), module, within)


def with_dimensions(element: Type, node: Node) -> Type:
    """Adds the `[]` pairs that follow a type or a variable's name."""
    for dimensions in syntax.parts(node, "dimensions"):
        for _ in range(syntax.text(dimensions).count("[")):
            element = array_of(element)
    return element


def _type_variable(name: Node) -> Node | None:
    for scope in syntax.ancestors(name):
        for variable in syntax.parts(scope.child_by_field_name("type_parameters")):
            if syntax.parts(variable, "type_identifier")[0].text == name.text:
                return variable
    return None
