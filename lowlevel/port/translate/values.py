"""Translated expressions."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import Any

from attrs import field, frozen
from tree_sitter import Node

from lowlevel.port.analysis.facts import Facts
from lowlevel.port.analysis.traits import Trait, Traits, as_traits, union
from lowlevel.port.python.code import Unfinished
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

    @property
    def may_be_null(self) -> bool:
        return Trait.NULL in self.traits

    @property
    def element_traits(self) -> Traits:
        null = self.traits.implying(Trait.HOLDS_NULL, Trait.NULL | Trait.HOLDS_NULL)
        nested = Trait.UNORDERED if any(each.arguments for each in self.type.arguments) else Trait.NONE
        return null | self.traits & (Trait.BOXED_WIDTH | Trait.ODD_TEXT | Trait.CELL | nested)

    @property
    def container_traits(self) -> Traits:
        """The traits of a collection that holds this value."""
        return self.traits & ~(Trait.NULL | Trait.VIEW) | self.traits.implying(Trait.NULL, Trait.HOLDS_NULL)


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
    traits &= ~(Trait.UNORDERED | Trait.VIEW)
    facts.learn(container.slot, traits)
    if isinstance(container.slot, Parameter):
        facts.learn((container.slot, "filled"), traits)
    elif container.type.arguments and not (isinstance(container.slot, Field) or container.slot in facts.owners):
        facts.learn(("items", container.type.arguments[-1]), traits)


def filled_elsewhere(facts: Facts, type_: Type) -> Traits:
    """What was put into collections of this type, or of those inside it, through a name that borrowed them."""
    own = facts.of(("items", type_.arguments[-1]) if type_.arguments else None)
    return own | union(filled_elsewhere(facts, each) for each in type_.arguments)
