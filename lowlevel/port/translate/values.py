"""Translated expressions."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import Any

from attrs import evolve, field, frozen
from tree_sitter import Node

from lowlevel.port.analysis.bounds import Bounds, of_type
from lowlevel.port.analysis.facts import Facts
from lowlevel.port.analysis.traits import OF_COLUMNS, OF_ONE_COLLECTION, Trait, Traits, as_traits, union
from lowlevel.port.python.code import Unfinished, call
from lowlevel.port.source.model import Field, Parameter
from lowlevel.port.source.types import VOID, Type


@frozen
class Value:
    code: ast.expr
    type: Type
    traits: Traits = field(default=Traits(), converter=as_traits)
    # The value itself, if it is known now. Null is never a constant.
    constant: Any = None
    # The variable or field that it was read from.
    slot: Hashable | None = None
    # True for a class name, as in `Math.max`.
    is_class: bool = False
    # A lambda or a call whose translation waits for the place where it is used.
    pending: Node | Call | None = None
    # For a whole number, if more is known than its type says.
    bounds: Bounds | None = None

    @property
    def span(self) -> Bounds:
        """The least and the most that a whole number can be."""
        if self.constant is not None:
            number = ord(self.constant) if isinstance(self.constant, str) else int(self.constant)
            return number, number
        return self.bounds or of_type(self.type.primitive)

    @property
    def may_be_null(self) -> bool:
        return Trait.NULL in self.traits

    @property
    def element_traits(self) -> Traits:
        null = self.traits.implying(Trait.HOLDS_NULL, Trait.NULL | Trait.HOLDS_NULL)
        nested = Trait.UNORDERED if any(each.arguments for each in self.type.arguments) else Trait.NONE
        frozen = self.traits.implying(Trait.HOLDS_FROZEN, Trait.FROZEN | Trait.HOLDS_FROZEN)
        kept = Trait.BOXED_WIDTH | Trait.ODD_TEXT | Trait.CELL | Trait.COLLECTED | OF_COLUMNS | nested
        return null | frozen | self.traits & kept

    @property
    def container_traits(self) -> Traits:
        """The traits of a collection that holds this value."""
        held = self.traits.implying(Trait.NULL, Trait.HOLDS_NULL) | self.traits.implying(
            Trait.FROZEN, Trait.HOLDS_FROZEN
        )
        return held | self.traits & ~(Trait.NULL | OF_ONE_COLLECTION)

    def required(self) -> Value:
        """The value where Java throws if it is null."""
        checked = call("java.require", self.code) if self.may_be_null else self.code
        return evolve(self, code=checked, traits=self.traits & ~Trait.NULL)


def class_name(type_: Type) -> Value:
    return Value(Unfinished(), type_, is_class=True)


# The result of a call that was turned into statements.
NOTHING = Value(ast.Constant(None), VOID)


@frozen
class Call:
    node: Node
    receiver: Value
    name: str
    arguments: list[Value]
    # The type that the result is assigned to; void if it is thrown away.
    expected: Type | None = None


def fill(facts: Facts, container: Value, traits: Traits) -> None:
    """Learns what was put into a collection or an array, for every name that it may have."""
    traits &= ~(Trait.UNORDERED | OF_ONE_COLLECTION)
    facts.learn(container.slot, traits)
    if isinstance(container.slot, Parameter):
        facts.learn((container.slot, "filled"), traits)
    elif container.type.arguments and not (isinstance(container.slot, Field) or container.slot in facts.owners):
        facts.learn(("items", container.type.arguments[-1]), traits)


def filled_elsewhere(facts: Facts, type_: Type) -> Traits:
    """What was put into collections of this type, or of those inside it, through a name that borrowed them."""
    own = facts.of(("items", type_.arguments[-1]) if type_.arguments else None)
    return own | union(filled_elsewhere(facts, each) for each in type_.arguments)
