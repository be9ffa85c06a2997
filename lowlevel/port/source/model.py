"""The declarations of a source tree. Each carries the Python name that it was given."""

from __future__ import annotations

from attrs import Factory, define, field
from tree_sitter import Node

from lowlevel.port.source import syntax
from lowlevel.port.source.types import Type


@define(eq=False, repr=False)
class Module:
    """One Java file, which becomes one Python module."""

    label: str
    stem: str
    root: Node
    package: str = ""
    imports: dict[str, str] = Factory(dict)
    wildcards: list[str] = Factory(list)
    static_imports: list[tuple[str, str]] = Factory(list)  # (class, member or "*")
    classes: list[JavaClass] = Factory(list)
    # True for a test, or a helper of the tests.
    is_test: bool = False
    python_path: tuple[str, ...] = ()
    python_names: set[str] = Factory(set)


@define(eq=False, repr=False)
class JavaClass:
    node: Node
    module: Module
    outer: JavaClass | None
    name: str
    qualified: str
    bases: list[Type] = Factory(list)
    fields: dict[str, Field] = Factory(dict)
    methods: list[Method] = Factory(list)
    constructors: list[Method] = Factory(list)
    python_name: str = ""
    # False for a mere namespace, whose members all become plain functions and constants.
    has_instances: bool = False

    @property
    def kind(self) -> str:
        return self.node.type.removesuffix("_declaration")

    @property
    def type(self) -> Type:
        return Type(self.qualified)

    @property
    def body(self) -> list[Node]:
        """The members and the comments between them."""
        nodes = syntax.child(self.node, "body").named_children
        return [
            member
            for node in nodes
            for member in (node.named_children if node.type == "enum_body_declarations" else [node])
        ]

    @property
    def enclosing(self) -> list[JavaClass]:
        """This class, then the ones around it."""
        return [self, *(self.outer.enclosing if self.outer else [])]


@define(eq=False, repr=False)
class Field:
    owner: JavaClass
    declaration: Node
    node: Node
    name: str
    type: Type
    is_static: bool
    is_final: bool
    python_name: str = ""

    @property
    def initializer(self) -> Node | None:
        return self.node.child_by_field_name("value")

    @property
    def is_global(self) -> bool:
        return self.is_static or not self.owner.has_instances


@define(eq=False, repr=False)
class Parameter:
    node: Node
    name: str
    type: Type
    python_name: str = ""


@define(eq=False, repr=False)
class Method:
    owner: JavaClass
    node: Node
    name: str
    parameters: list[Parameter]
    result: Type
    is_static: bool = False
    python_name: str = ""
    # The topmost method that this one overrides, or itself.
    original: Method = field(default=Factory(lambda self: self, takes_self=True))

    @property
    def is_varargs(self) -> bool:
        return bool(self.parameters) and self.parameters[-1].node.type == "spread_parameter"

    @property
    def is_global(self) -> bool:
        return self.is_static or not self.owner.has_instances

    @property
    def is_compute(self) -> bool:
        return "Compute" in syntax.annotations_on(self.node)

    @property
    def is_test(self) -> bool:
        return bool({"Test", "ParameterizedTest", "RepeatedTest"} & set(syntax.annotations_on(self.node)))

    @property
    def names_datasets(self) -> bool:
        declarations = (self.node, *(each.node for each in self.parameters))
        return any({"Input", "Output"} & set(syntax.annotations_on(each)) for each in declarations)

    @property
    def body(self) -> Node | None:
        return None if self.node is self.owner.node else self.node.child_by_field_name("body")

    @property
    def delegation(self) -> Node | None:
        """A constructor's `this(...)` call."""
        calls = syntax.parts(self.body, "explicit_constructor_invocation")
        return next((call for call in calls if syntax.child(call, "constructor").type == "this"), None)
