"""Where in the Java the translator stands, and the way in to each kind of expression and statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial
from typing import Any, Protocol, TypeVar

from attrs import Factory, define, evolve, frozen
from tree_sitter import Node

from lowlevel.port.analysis.bounds import Bounds
from lowlevel.port.analysis.facts import Facts
from lowlevel.port.analysis.traits import Trait, Traits
from lowlevel.port.findings import Finding, Untranslatable, as_refusal
from lowlevel.port.python.code import atom, call, finished
from lowlevel.port.python.comments import Comments, original_text
from lowlevel.port.python.naming import claim, snake
from lowlevel.port.python.tree import Block, assign, comment
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import declaration_of
from lowlevel.port.source.model import Field, JavaClass, Method, Module
from lowlevel.port.source.program import Program
from lowlevel.port.source.types import Type
from lowlevel.port.translate.references import References
from lowlevel.port.translate.values import Call, Value, filled_elsewhere

ExpressionRule = Callable[["Context", Node, Type | None], Value]
StatementRule = Callable[["Context", Node], Block]
_Rule = TypeVar("_Rule")


@frozen
class Rules:
    """How kinds of syntax are translated. A module fills a table of its own, and `grammar` joins them."""

    expressions: dict[str, ExpressionRule] = Factory(dict)
    statements: dict[str, StatementRule] = Factory(dict)

    def expression(self, *kinds: str) -> Callable[[ExpressionRule], ExpressionRule]:
        return partial(_file, self.expressions, kinds)

    def statement(self, *kinds: str) -> Callable[[StatementRule], StatementRule]:
        return partial(_file, self.statements, kinds)


def _file(rules: dict[str, _Rule], kinds: Iterable[str], rule: _Rule) -> _Rule:
    rules.update(dict.fromkeys(kinds, rule))
    return rule


class Library(Protocol):
    """The classes outside the sources."""

    def call(self, ctx: Context, call: Call) -> Value: ...

    def constant(self, owner: Type, name: str) -> Value | None: ...

    def has_static(self, owner: str, name: str) -> bool: ...


@define
class Unit:
    """One walk over one file."""

    program: Program
    module: Module
    grammar: Rules
    library: Library
    facts: Facts
    references: References
    comments: Comments = Factory(Comments)
    findings: set[Finding] = Factory(set)
    # The names of the transform profiles that the file uses.
    profiles: set[str] = Factory(set)
    # The statements that have been translated ahead of their turn.
    moved: set[Node] = Factory(set)


@define(eq=False)
class Frame:
    """One Python scope. Java's blocks have none of their own, so their variables share its names."""

    node: Node
    taken: set[str]
    names: dict[str, str] = Factory(dict)
    parent: Frame | None = None
    has_self: bool = False
    runs_on_import: bool = False
    globals: set[str] = Factory(set)
    nonlocals: set[str] = Factory(set)
    # The longs that start small and are added to in one place, so that adding ints cannot overflow them.
    totals: set[Hashable] = Factory(set)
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
class Proof:
    """A condition has shown that a variable is not null, and perhaps that it lies within bounds."""

    name: str
    variable: Variable
    condition: Node
    bounds: Bounds | None = None


@frozen
class Sink:
    """Where a value goes: into a `return`, or into a variable."""

    type: Type
    take: Callable[[Context, Value], Block]
    leaves: bool = False


@frozen
class Loop:
    label: str | None = None
    # A `for` that became a `while` must still step before each `continue`.
    step: Callable[[Context], Block] = lambda ctx: []
    # True for the body of a `forEach`, where `return` means `continue`.
    is_lambda: bool = False


@frozen
class Context:
    unit: Unit
    cls: JavaClass
    frame: Frame
    variables: dict[str, Variable] = Factory(dict)
    proofs: list[Proof] = Factory(list)
    # Statements that the expression under way needs before it, such as a `def` for a lambda.
    prelude: Block = Factory(list)
    returns: Sink | None = None
    yields: Sink | None = None
    loops: tuple[Loop, ...] = ()
    repeats: bool = False
    # True while the lambdas being translated are known to be called before the statement ends.
    calls_at_once: bool = False
    # The slot that learns what running this code may do.
    effects: Hashable | None = None
    # The fields that the static block under way sets up.
    sets_up: Collection[Field] = ()

    @property
    def program(self) -> Program:
        return self.unit.program

    @property
    def facts(self) -> Facts:
        return self.unit.facts

    def block(self) -> Context:
        return evolve(self, variables=dict(self.variables), proofs=list(self.proofs))

    def expression(self, node: Node, expected: Type | None = None) -> Value:
        try:
            if node.type not in self.unit.grammar.expressions:
                raise Untranslatable(f"a {node.type.replace('_', ' ')} is not translated in this place")
            return self.unit.grammar.expressions[node.type](self, node, expected)
        except Untranslatable as error:
            error.line = error.line or syntax.line(node.child_by_field_name("name") or node)
            raise

    def statement(self, node: Node) -> Block:
        if node.type not in self.unit.grammar.statements:
            return self.refuse(node, Untranslatable(f"a {node.type.replace('_', ' ')} is not translated in this place"))
        return self.guarded(node, lambda ctx: self.unit.grammar.statements[node.type](ctx, node))

    def guarded(self, node: Node, translate: Callable[[Context], Block]) -> Block:
        """The translation with its prelude and comments, or else the refusal."""
        inner = evolve(self, prelude=[])
        try:
            body = translate(inner)
            finished(*inner.prelude, *body)
        except Exception as error:
            return self.refuse(node, as_refusal(error))
        return [*self.unit.comments.within(node), *inner.prelude, *body]

    def refuse(self, node: Node, error: Untranslatable) -> Block:
        """Reports a problem, and gives the original text above a statement that raises."""
        problem = Finding(self.unit.module.label, error.line or syntax.line(node), str(error))
        self.unit.findings.add(problem)
        self.facts.learn(self.effects, self._refusal)
        self.unit.comments.within(node)
        message = ast.Constant(str(problem))
        # What follows goes on to use the variables that the statement would have set.
        stand_ins = [
            assign(self.frame.names[name], call("java.to_do", message))
            for name in _set_by(node)
            if name in self.frame.names
        ]
        return [
            comment("TODO: port by hand."),
            original_text(node),
            *(stand_ins or [ast.Raise(call("NotImplementedError", message))]),
        ]

    def forbid(self, traits: Traits, trait: Trait, message: str) -> None:
        """Refuses the statement if the trait is there, in a way that lets the analysis foresee it."""
        self.facts.learn(self.effects, traits.implying(trait, self._refusal))
        if trait in traits:
            raise Untranslatable(message)

    @property
    def _refusal(self) -> Trait:
        return Trait.INCOMPLETE | (Trait.BLOCKED if self.frame.runs_on_import else Trait.NONE)

    def run(self, member: Field | Method) -> None:
        """Takes on a member's effects. Code that would fail on import is refused, so that its module imports."""
        effects = self.facts.of(effects_of(member))
        self.facts.learn(self.effects, effects & ~Trait.BLOCKED)
        if self.frame.runs_on_import:
            is_field = isinstance(member, Field)
            message = f"it needs {member.name}{'' if is_field else '()'}, which is not wholly translated"
            self.forbid(effects, Trait.BLOCKED if is_field else Trait.INCOMPLETE, message)

    def may(self, effect: Trait) -> None:
        """Records something that running this code may do."""
        self.facts.learn(self.effects, effect)

    def note(self, node: Node, message: str) -> None:
        line = syntax.line(node.child_by_field_name("name") or node)
        self.unit.findings.add(Finding(self.unit.module.label, line, message, is_problem=False))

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

    def declare(self, name: Node, type_: Type, traits: Traits | Trait = Trait.NONE, **known: Any) -> Value:
        """Brings a local variable into scope. `known` is its `constant` or its `bounds`."""
        java_name, slot = syntax.text(name), self.slot_at(name)
        if java_name not in self.frame.names:
            self.frame.names[java_name] = self.fresh_name(snake(java_name))
        self.facts.learn(slot, traits)
        return self.bind(java_name, Value(atom(self.frame.names[java_name]), type_, slot=slot, **known))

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
        """A variable or a field with all that it may hold."""
        traits = value.traits | self.facts.of(value.slot) | filled_elsewhere(self.facts, value.type)
        return evolve(value, traits=traits & ~Trait.NULL if value.type.is_primitive else traits)


def effects_of(member: Field | Method) -> Hashable:
    """The slot for what calling a method, or initializing a field, may do."""
    return "effects", member.original if isinstance(member, Method) else member


def _set_by(statement: Node) -> list[str]:
    """The variables that a statement declares, or gives their first value."""
    if statement.type == "explicit_constructor_invocation":
        return ["this"]
    if statement.type == "local_variable_declaration":
        return [syntax.name_of(each) for each in syntax.parts(statement, "variable_declarator")]
    declarators = (declaration_of(name, statement) for name in sorted(syntax.assigned_names(statement)))
    return [syntax.name_of(each) for each in declarators if each and not each.child_by_field_name("value")]
