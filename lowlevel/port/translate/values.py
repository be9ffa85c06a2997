"""Translated expressions, and what is known about them across the whole tree."""

from __future__ import annotations

import ast
import enum
import functools
import operator
from collections.abc import Hashable, Iterable
from typing import Any

from attrs import Factory, define, field, frozen
from tree_sitter import Node

from lowlevel.port.python.code import Unfinished
from lowlevel.port.source.model import Field, Method, Module, Parameter
from lowlevel.port.source.types import VOID, Type


class Trait(enum.Flag):
    """What a value may be. Traits follow it through variables, arguments and results."""

    NONE = 0
    NULL = enum.auto()
    HOLDS_NULL = enum.auto()
    # A hash map or set, or a view of one, whose order Java leaves open.
    UNORDERED = enum.auto()
    # A long or a float behind the type Object, which Python cannot tell from an int or a double.
    BOXED_WIDTH = enum.auto()
    # A value that Python spells differently, behind a type such as Object that does not show it.
    ODD_TEXT = enum.auto()
    # Read from a row, whose column types are not known.
    CELL = enum.auto()
    # A part of a list, or the keys, values or entries of a map. In Java a change to it changes the whole.
    VIEW = enum.auto()
    # Of a variable only: null may be assigned after its declaration, so a null check says nothing lasting.
    NULL_LATER = enum.auto()


def union(traits: Iterable[Trait]) -> Trait:
    return functools.reduce(operator.or_, traits, Trait.NONE)


@frozen
class Value:
    code: ast.expr
    type: Type
    traits: Trait = Trait.NONE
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
    def element_traits(self) -> Trait:
        null = Trait.NULL | Trait.HOLDS_NULL if Trait.HOLDS_NULL in self.traits else Trait.NONE
        nested = Trait.UNORDERED if any(each.arguments for each in self.type.arguments) else Trait.NONE
        return null | self.traits & (Trait.BOXED_WIDTH | Trait.ODD_TEXT | Trait.CELL | nested)

    @property
    def container_traits(self) -> Trait:
        """The traits of a collection that holds this value."""
        return self.traits & ~(Trait.NULL | Trait.VIEW) | (Trait.HOLDS_NULL if self.may_be_null else Trait.NONE)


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


@define
class Facts:
    """What one pass over the tree learns for the next. Passes repeat until nothing more is learnt."""

    traits: dict[Hashable, Trait] = Factory(dict)
    constants: dict[Field, Any] = Factory(dict)
    imports: set[tuple[Module, Module]] = Factory(set)
    untranslated: set[Field | Method] = Factory(set)
    has_problems: bool = False
    # The local variables that only ever hold the collection they were made with. Each pass finds them before their use.
    owners: set[Hashable] = field(factory=set, eq=False)

    def copy(self) -> Facts:
        return Facts(
            dict(self.traits), dict(self.constants), set(self.imports), set(self.untranslated), self.has_problems
        )

    def of(self, slot: Hashable) -> Trait:
        return self.traits.get(slot, Trait.NONE)

    def learn(self, slot: Hashable | None, traits: Trait) -> None:
        if slot is not None and traits:
            self.traits[slot] = self.of(slot) | traits

    def fill(self, container: Value, traits: Trait) -> None:
        """Learns what was put into a collection or an array, for every name that it may have."""
        traits &= ~(Trait.UNORDERED | Trait.VIEW)
        self.learn(container.slot, traits)
        if isinstance(container.slot, Parameter):
            self.learn((container.slot, "filled"), traits)
        elif container.type.arguments and not (isinstance(container.slot, Field) or container.slot in self.owners):
            self.learn(("items", container.type.arguments[-1]), traits)

    def of_items(self, type_: Type) -> Trait:
        """What was put into collections of this type, or of those inside it, through a name that borrowed them."""
        own = self.of(("items", type_.arguments[-1])) if type_.arguments else Trait.NONE
        return own | union(map(self.of_items, type_.arguments))

    def reachable(self, start: Module) -> set[Module]:
        """The module and all that it imports, directly or not."""
        found = {start}
        while more := {used for user, used in self.imports if user in found} - found:
            found |= more
        return found
