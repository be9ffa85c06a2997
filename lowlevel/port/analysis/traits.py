"""What a value may be. Traits follow it through variables, arguments and results."""

from __future__ import annotations

import enum
import functools
import operator
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from attrs import frozen


class Trait(enum.Flag):
    NONE = 0
    NULL = enum.auto()
    HOLDS_NULL = enum.auto()
    # A map or set, or a view of one, whose order differs from one run of Java to the next.
    UNORDERED = enum.auto()
    # A long or a float behind the type Object, which Python cannot tell from an int or a double.
    BOXED_WIDTH = enum.auto()
    # A value that Python spells differently, behind a type such as Object that does not show it.
    ODD_TEXT = enum.auto()
    # Read from a row, whose column types are not known.
    CELL = enum.auto()
    # A part of a list, or the keys, values or entries of a map. In Java a change to it changes the whole.
    VIEW = enum.auto()
    # A collection that throws when it is changed, and one that holds such a collection.
    FROZEN = enum.auto()
    HOLDS_FROZEN = enum.auto()
    # From `List.of` and its like, which throw even when they are asked about null.
    REFUSES_NULL = enum.auto()
    # A row that was collected, or a cell of one, whose width can be kept.
    COLLECTED = enum.auto()
    # A column that calls a UDF; one whose name shows that call; one in which the call reads several columns.
    UDF = enum.auto()
    UDF_IN_NAME = enum.auto()
    UDF_OF_MANY = enum.auto()
    # An iterator that must be able to say whether there is more.
    PEEKED = enum.auto()
    # Of a piece of code: it takes a value's class on trust, where Java would check it.
    TRUSTS_CLASS = enum.auto()
    # Of a piece of code: it calls a method of what may be null, with an argument that may fail or change something.
    FAILS_EARLY = enum.auto()
    # Of a piece of code: it may raise an IndexError for something other than an array; or other than a string.
    INDEXES_NO_ARRAY = enum.auto()
    INDEXES_NO_STRING = enum.auto()
    # Of a piece of code: running it may reach a statement that was refused.
    INCOMPLETE = enum.auto()
    # Of a piece of code: it would reach one while its module is imported.
    BLOCKED = enum.auto()


OF_COLUMNS = Trait.UDF | Trait.UDF_IN_NAME | Trait.UDF_OF_MANY
# These say what a collection is, and nothing about a copy of it or a collection that holds it.
OF_ONE_COLLECTION = Trait.VIEW | Trait.FROZEN | Trait.REFUSES_NULL


class Source(NamedTuple):
    """A value has `then` if the slot has any of `when`. Without `then`, it has those of `when` that the slot has."""

    slot: Hashable
    when: Trait
    then: Trait | None = None


@frozen
class Traits:
    """The traits that a value is known to have and, until the analysis is solved, the slots that may give it more."""

    known: Trait = Trait.NONE
    sources: frozenset[Source] = frozenset()

    def __contains__(self, trait: Trait) -> bool:
        """For choosing code. A trait that follows from another must come from `implying`, or the analysis misses it."""
        return bool(self.known & trait)

    def __or__(self, other: Traits | Trait) -> Traits:
        other = as_traits(other)
        return Traits(self.known | other.known, self.sources | other.sources)

    __ror__ = __or__

    def __and__(self, kept: Trait) -> Traits:
        sources = (
            Source(slot, when & kept) if then is None else Source(slot, when, then & kept)
            for slot, when, then in self.sources
        )
        return Traits(self.known & kept, frozenset(each for each in sources if each.when and each.then != Trait.NONE))

    def implying(self, cause: Trait, effect: Trait) -> Traits:
        """`effect` if these hold any of `cause`, and else nothing."""
        causes = self & cause
        sources = frozenset(Source(slot, when, effect) for slot, when, _ in causes.sources)
        return Traits(effect if causes.known else Trait.NONE, sources)


def as_traits(traits: Traits | Trait) -> Traits:
    return traits if isinstance(traits, Traits) else Traits(traits)


def union(traits: Iterable[Traits]) -> Traits:
    return functools.reduce(operator.or_, traits, Traits())
