"""Where in the Java the translator stands, and the way in to each kind of expression and statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from typing import TypeVar

from attrs import Factory, define, evolve, frozen
from tree_sitter import Node

from lowlevel.port.findings import Finding, Untranslatable
from lowlevel.port.python.code import Lines, atom, render, string_literal
from lowlevel.port.python.comments import InlineComments, original_text
from lowlevel.port.python.naming import claim, snake
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field, JavaClass, Method, Module
from lowlevel.port.source.program import Program
from lowlevel.port.source.types import Type
from lowlevel.port.translate.references import References
from lowlevel.port.translate.values import Facts, Trait, Value

_EXPRESSIONS: dict[str, Callable[[Context, Node, Type | None], Value]] = {}
_STATEMENTS: dict[str, Callable[[Context, Node], Lines]] = {}
_Handler = TypeVar("_Handler")


def registrar(table: dict[str, _Handler]) -> Callable[..., Callable[[_Handler], _Handler]]:
    """A decorator that files a function in the table under each of the given keys."""

    def under(*keys: str) -> Callable[[_Handler], _Handler]:
        def register(handler: _Handler) -> _Handler:
            table.update(dict.fromkeys(keys, handler))
            return handler

        return register

    return under


expression = registrar(_EXPRESSIONS)
statement = registrar(_STATEMENTS)


@define
class Unit:
    """One pass over one file."""

    program: Program
    module: Module
    facts: Facts
    references: References
    comments: InlineComments = Factory(InlineComments)
    findings: set[Finding] = Factory(set)
    untranslated: set[Field | Method] = Factory(set)


@define(eq=False)
class Frame:
    """One Python scope. Java's blocks have none of their own, so their variables share its names."""

    node: Node
    taken: set[str]
    names: dict[str, str] = Factory(dict)
    parent: Frame | None = None
    has_self: bool = False
    runs_on_import: bool = False
    # True if running it may reach a statement that was refused.
    is_incomplete: bool = False
    globals: set[str] = Factory(set)
    captured: dict[str, Variable] = Factory(dict)

    @property
    def outermost(self) -> Frame:
        return self.parent.outermost if self.parent else self

    def nested(self, node: Node, *, runs_now: bool = False) -> Frame:
        return Frame(node, set(self.taken), dict(self.names), self, self.has_self, self.runs_on_import and runs_now)


@frozen
class Variable:
    value: Value
    frame: Frame
    in_loop: bool = False


@frozen
class Sink:
    """Where a value goes: into a `return`, or into a variable."""

    type: Type
    take: Callable[[Context, Value], Lines]
    leaves: bool = False


@frozen
class Loop:
    label: str | None = None
    # A `for` that became a `while` must still step before each `continue`.
    step: Callable[[Context], Lines] = lambda ctx: []
    # True for the body of a `forEach`, where `return` means `continue`.
    is_lambda: bool = False


@frozen
class Context:
    unit: Unit
    cls: JavaClass
    frame: Frame
    variables: dict[str, Variable] = Factory(dict)
    non_null: set[Hashable] = Factory(set)
    # Statements that the expression under way needs before it, such as a `def` for a lambda.
    prelude: Lines = Factory(list)
    returns: Sink | None = None
    yields: Sink | None = None
    loops: tuple[Loop, ...] = ()
    repeats: bool = False
    # True while the lambdas being translated are known to be called before the statement ends.
    calls_at_once: bool = False

    @property
    def program(self) -> Program:
        return self.unit.program

    @property
    def facts(self) -> Facts:
        return self.unit.facts

    def block(self) -> Context:
        return evolve(self, variables=dict(self.variables), non_null=set(self.non_null))

    def expression(self, node: Node, expected: Type | None = None) -> Value:
        try:
            if node.type not in _EXPRESSIONS:
                raise Untranslatable(f"a {node.type.replace('_', ' ')} is not translated in this place")
            return _EXPRESSIONS[node.type](self, node, expected)
        except Untranslatable as error:
            error.line = error.line or syntax.line(node.child_by_field_name("name") or node)
            raise
        except (IndexError, ValueError) as error:
            # An overload with an unforeseen number of arguments must not cost the rest of the tree.
            raise Untranslatable(f"this form of {node.type.replace('_', ' ')} is not translated") from error

    def statement(self, node: Node) -> Lines:
        if node.type not in _STATEMENTS:
            return self.refuse(node, Untranslatable(f"a {node.type.replace('_', ' ')} is not translated in this place"))
        return self.guarded(node, lambda ctx: _STATEMENTS[node.type](ctx, node))

    def guarded(self, node: Node, translate: Callable[[Context], Lines]) -> Lines:
        """The translation with its prelude and comments, or else the refusal."""
        inner = evolve(self, prelude=[])
        try:
            lines = translate(inner)
        except Untranslatable as error:
            return self.refuse(node, error)
        return [*self.unit.comments.unshown(node), *inner.prelude, *lines]

    def refuse(self, node: Node, error: Untranslatable) -> Lines:
        """Reports a problem, and gives the original text above a statement that raises."""
        problem = Finding(self.unit.module.label, error.line or syntax.line(node), str(error))
        self.unit.findings.add(problem)
        self.frame.outermost.is_incomplete = True
        self.unit.comments.unshown(node)
        return [
            "# TODO: port by hand.",
            *original_text(node),
            f"raise NotImplementedError({string_literal(str(problem))})",
        ]

    def depend_on_untranslated(self, name: str) -> None:
        """Code that runs on import is refused in turn, so that the module can still be imported."""
        if self.frame.runs_on_import:
            raise Untranslatable(f"it needs {name}, which is not wholly translated")
        self.frame.outermost.is_incomplete = True

    def note(self, node: Node, message: str) -> None:
        line = syntax.line(node.child_by_field_name("name") or node)
        self.unit.findings.add(Finding(self.unit.module.label, line, message, is_problem=False))

    def show(self, code: ast.expr) -> str:
        return self.unit.comments.place(render(code))

    def type_at(self, node: Node) -> Type:
        return self.program.type_at(node, self.unit.module, self.cls)

    def is_a(self, type_: Type, *names: str) -> bool:
        return self.program.is_a(type_, *names)

    def slot_at(self, node: Node) -> Hashable:
        return self.unit.module, node.start_byte

    def fresh_name(self, wanted: str) -> str:
        self.frame.taken |= self.unit.references.aliases
        name = claim(wanted, self.frame.taken)
        self.unit.references.local_names.add(name)
        return name

    def declare(self, name: Node, type_: Type, traits: Trait = Trait.NONE, constant: object = None) -> Value:
        """Brings a local variable into scope."""
        java_name, slot = syntax.text(name), self.slot_at(name)
        if java_name not in self.frame.names:
            self.frame.names[java_name] = self.fresh_name(snake(java_name))
        self.facts.learn(slot, traits)
        return self.bind(java_name, Value(atom(self.frame.names[java_name]), type_, constant=constant, slot=slot))

    def bind(self, name: str, value: Value) -> Value:
        self.variables[name] = Variable(value, self.frame, self.repeats)
        return self.current(value)

    def variable(self, name: str) -> Value | None:
        variable = self.variables.get(name)
        if variable is None:
            return None
        frame: Frame | None = self.frame
        while frame is not None and frame is not variable.frame:
            frame.captured[name] = variable
            frame = frame.parent
        return self.current(variable.value)

    def current(self, value: Value) -> Value:
        """A variable or a field with what is known about it here."""
        traits = value.traits | self.facts.of(value.slot) | self.facts.of_items(value.type)
        is_checked = value.slot in self.non_null and Trait.NULL_LATER not in traits
        traits &= ~Trait.NULL_LATER
        return evolve(value, traits=traits & ~Trait.NULL if is_checked or value.type.is_primitive else traits)
