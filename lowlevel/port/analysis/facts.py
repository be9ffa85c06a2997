"""The flow of traits between slots. A slot is whatever holds a value: a variable, a field, a parameter, a result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, TypeVar

from lowlevel.port.analysis.traits import Source, Trait, Traits, as_traits
from lowlevel.port.source.model import Field

_ALL = ~Trait.NONE

_Linked = TypeVar("_Linked", bound=Hashable)

_Edges = dict[Hashable, list[tuple[Hashable, Trait, Trait | None]]]


class Facts:
    """Records every flow as the tree is surveyed. Once it is solved, it answers for the code that is built."""

    def __init__(self) -> None:
        self.constants: dict[Field, Any] = {}
        # The modules that each module imports, and the methods that each method calls.
        self.links: dict[Hashable, set[Any]] = defaultdict(set)
        # The local variables that only ever hold the collection they were made with.
        self.owners: set[Hashable] = set()
        self._traits: dict[Hashable, Trait] = defaultdict(lambda: Trait.NONE)
        self._demands: dict[Hashable, Trait] = defaultdict(lambda: Trait.NONE)
        self._flows: set[tuple[Source, Hashable]] = set()
        self._is_solved = False

    def of(self, slot: Hashable | None) -> Traits:
        if slot is None or self._is_solved:
            return Traits(self._traits[slot])
        return Traits(sources=frozenset({Source(slot, _ALL)}))

    def learn(self, slot: Hashable | None, traits: Traits | Trait) -> None:
        if slot is not None and not self._is_solved:
            self._traits[slot] |= as_traits(traits).known
            self._flows.update((source, slot) for source in as_traits(traits).sources)

    def origin(self, site: Hashable, trait: Trait) -> Traits:
        """The trait, as one that arises at this site. `is_demanded` then says whether it reaches a `demand`."""
        self.learn(site, trait)
        return self.of(site) & trait

    def demand(self, traits: Traits, trait: Trait) -> None:
        for source in (traits & trait).sources:
            self._demands[source.slot] |= source.when

    def is_demanded(self, site: Hashable, trait: Trait) -> bool:
        return self._is_solved and bool(self._demands[site] & trait)

    def solve(self) -> None:
        """Carries traits along the flows, and demands against them."""
        forward: _Edges = defaultdict(list)
        backward: _Edges = defaultdict(list)
        for (slot, when, then), target in self._flows:
            forward[slot].append((target, when, then))
            backward[target].append((slot, when, None) if then is None else (slot, then, when))
        _spread(self._traits, forward)
        _spread(self._demands, backward)
        self._is_solved = True

    def reachable(self, start: _Linked) -> set[_Linked]:
        """The module or method, and all that it is linked to, directly or not."""
        found = {start}
        while more := {used for user in found for used in self.links[user]} - found:
            found |= more
        return found


def _spread(held: dict[Hashable, Trait], edges: _Edges) -> None:
    waiting = list(held)
    while waiting:
        slot = waiting.pop()
        for target, when, then in edges.get(slot, ()):
            passed = held[slot] & when
            if passed and (grown := held[target] | (then or passed)) != held[target]:
                held[target] = grown
                waiting.append(target)
