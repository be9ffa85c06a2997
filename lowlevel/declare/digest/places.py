"""The digests of the places where a transform finds values: its function or instance, and the project's globals."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from pathlib import PurePath
from typing import Any

from attrs import frozen

from lowlevel.declare.digest.definitions import Definition, Describer, GlobalVariable, Imported, variables_of
from lowlevel.declare.digest.objects import REMEMBERS
from lowlevel.declare.digest.sources import OwnCode, SourceFile, namespace_of
from lowlevel.declare.digest.walk import ObjectDigest, Opaque, Walker

_UNSET = ObjectDigest("unset", frozenset())


@frozen
class Root:
    """A transform's function or bound method. `name` tells it from the other transforms of the process."""

    function: Callable[..., object]
    name: Hashable


Place = Root | GlobalVariable | Imported

changed_by_jobs: dict[Hashable, tuple[Place, ObjectDigest, ObjectDigest]] = {}
"""A place, how a job left it, and what it counts as while it stays so. A later place of that name takes its entry."""


class Places:
    """The values of one moment, for the transforms of one package."""

    def __init__(self, own_package: str) -> None:
        self.own_code = OwnCode(own_package)
        self.walker = Walker(Describer(self.own_code))
        self._digests: dict[Place, ObjectDigest] = {}

    def digest(self, place: Place) -> ObjectDigest:
        """As it was before any job of this process changed it."""
        if place not in self._digests:
            now, change = self._read(place), changed_by_jobs.get(_name_of(place))
            self._digests[place] = change[2] if change and change[:2] == (place, now) else now
        return self._digests[place]

    def reached_from(self, start: ObjectDigest) -> tuple[list[str], set[Hashable]]:
        """The digests of a value and of every global that it leads to, and all that they need."""
        texts, needs, pending = [start.text], set(start.needs), list(start.needs)
        while pending:
            if isinstance(place := pending.pop(), GlobalVariable | Imported):
                digest = self.digest(place)
                if digest.text != _UNSET.text:
                    texts.append(digest.text)
                pending += digest.needs - needs
                needs |= digest.needs
        return texts, needs

    def accept_changes(self) -> None:
        """Note that jobs have run since. What they did to their own caches and counters is no edit."""
        after = Places(self.own_code.own)
        for place, digest in self._digests.items():
            if (now := after._read(place)) != digest:
                changed_by_jobs[_name_of(place)] = (place, now, digest._replace(needs=digest.needs | {REMEMBERS}))

    def _read(self, place: Place) -> ObjectDigest:
        if isinstance(place, Root):
            return self.walker.digest(place.function)
        if isinstance(place, Imported):
            namespace = namespace_of(place.module)
            taken = (each for each in variables_of(namespace) if place.name in (None, each.name))
            return _UNSET._replace(needs=frozenset(taken))
        if place.name not in place.namespace:
            return _UNSET
        value: Any = place.namespace.get(place.name)
        source = self.own_code.source_of(place.namespace)
        if source and place.name in source.syntax.volatile:
            parts = (GlobalVariable(place.namespace, name) for name in source.syntax.volatile[place.name])
            digest = ObjectDigest("volatile", frozenset({Opaque(value), *parts}))
        else:
            value = Definition(value) if issubclass(type(value), type) else _portable(value, source)
            digest = self.walker.digest(value)
        return digest._replace(text=f"{source and source.digest} {place.name} {digest.text}")


def _name_of(place: Place) -> Hashable:
    if isinstance(place, GlobalVariable):
        return str(place.namespace.get("__name__")), place.name
    return place.name if isinstance(place, Root) else place


def _portable(value: object, source: SourceFile | None) -> object:
    """A path within the project is the same wherever the project is checked out."""
    if source and (type(value) is str or issubclass(type(value), PurePath)):
        text, root = str(value), str(source.root)
        if f"{text}{os.sep}".startswith(f"{root}{os.sep}"):
            return (type(value) is str, "in the project", text[len(root) :])
    return value
