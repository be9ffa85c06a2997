"""A transform's code: its function with all that this uses, the modules that those come from, and their data files."""

from __future__ import annotations

import inspect
import os
import secrets
import time
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from attrs import frozen

from lowlevel.declare.digest import files
from lowlevel.declare.digest.objects import REMEMBERS, is_unreadable_logic
from lowlevel.declare.digest.places import Places, Root, changed_by_jobs
from lowlevel.declare.digest.sources import OwnCode, SourceFile, namespace_of, own_package
from lowlevel.declare.digest.walk import Opaque, hash_of

_STARTED = time.time()
_THIS_PROCESS = secrets.token_hex(16)
"""In a digest, it makes every other process run the job again."""

_opaque: dict[Hashable, tuple[frozenset[Opaque], str]] = {}
"""By a transform's name, the opaque objects that it last had, and the text that stands for them."""
_first_seen: dict[str, str] = {}
"""The digest of each data file when this process first read it."""


@frozen
class Code:
    """What a transform is made of."""

    digest: str
    sources: frozenset[SourceFile]
    """The project's modules that the code is in or imports."""
    data: Mapping[str, str]
    """The digest of each of their data files, by path."""
    unreadable: frozenset[str]
    """The types of the values that make it stale in every new process."""

    @property
    def modules(self) -> frozenset[str]:
        """The names of its sources."""
        return frozenset(source.name for source in self.sources)


class Digests:
    """The digests of one moment. What transforms share is read once."""

    def __init__(self) -> None:
        self._places: dict[str, Places] = {}
        self._data: dict[Path | SourceFile, dict[str, str]] = {}
        self._sources: dict[str, set[SourceFile]] = {}

    def code(self, function: Callable[..., object], name: Hashable, declaration: str) -> Code:
        """Of a function or a bound method. `name` tells this transform from the others of the process."""
        places = self._places_of(_own_package(function))
        texts, needs = places.reached_from(places.digest(Root(function, name)))
        sources = frozenset(places.own_code.with_imports(need for need in needs if isinstance(need, SourceFile)))
        self._sources.setdefault(places.own_code.own, set()).update(sources)
        counted = sources
        opaque = frozenset(need for need in needs if isinstance(need, Opaque))
        unreadable = frozenset(type(each.value).__name__ for each in opaque if is_unreadable_logic(each))
        if opaque:
            counted |= places.own_code.loaded  # Any module may have made them.
            is_made_by_source = not unreadable and _are_as_loaded(counted)
            texts.append(_replacement(name, opaque) or ("" if is_made_by_source else _THIS_PROCESS))
        holders = {holder for source in counted for holder in (source, source.package_folder) if holder}
        data = {path: text for holder in holders for path, text in self._data_of(holder).items()}
        edited = [path for path, text in data.items() if _first_seen.setdefault(path, text) != text]
        if edited and REMEMBERS in needs:
            texts.append(_THIS_PROCESS)  # A cache may still hold the old files.
        digest = hash_of(declaration, *sorted({*texts, *data.values(), *(source.digest for source in counted)}))
        return Code(digest, sources, data, unreadable)

    def value(self, value: object, name: Hashable) -> str:
        """Of settings that a caller passed, which no source stands for."""
        places = self._places_of("__main__")
        texts, needs = places.reached_from(places.walker.digest(value))
        sources = places.own_code.with_imports(need for need in needs if isinstance(need, SourceFile))
        if opaque := frozenset(need for need in needs if isinstance(need, Opaque)):
            texts.append(_replacement(name, opaque) or _THIS_PROCESS)
        return hash_of(*sorted({*texts, *(source.digest for source in sources)}))

    def accept_changes(self) -> None:
        """Note that jobs have run since, and what they have changed or imported."""
        for own, places in self._places.items():
            places.accept_changes()
            OwnCode(own).with_imports(self._sources.get(own, ()))

    def _places_of(self, own: str) -> Places:
        if own not in self._places:
            self._places[own] = Places(own)
        return self._places[own]

    def _data_of(self, holder: Path | SourceFile) -> dict[str, str]:
        if holder not in self._data:
            start = len(str(holder.parent if isinstance(holder, Path) else holder.root))
            paths = files.data_in(holder) if isinstance(holder, Path) else holder.named_files
            self._data[holder] = {
                path: f"{path[start:].replace(os.sep, '/')} {files.digest_of_file(path)}" for path in paths
            }
        return self._data[holder]


def note_sources(function: Callable[..., object]) -> None:
    """Read the files of a function's module and of its imports now, while they are most likely as they were loaded."""
    project = OwnCode(_own_package(function))
    project.with_imports(filter(None, [project.source_of(getattr(inspect.unwrap(function), "__globals__", {}))]))


def are_alike(first: Callable[..., object], second: Callable[..., object]) -> bool:
    """Whether two methods are bound to equal instances, as far as can be told."""
    walker = Places(_own_package(first)).walker
    return walker.digest(first).text == walker.digest(second).text


@contextmanager
def as_new_process() -> Iterator[None]:
    """For a block that imports a project afresh: set aside what this process remembers of earlier builds."""
    memories: list[dict[Any, Any]] = [changed_by_jobs, _opaque, _first_seen]
    saved = [dict(memory) for memory in memories]
    for memory in memories:
        memory.clear()
    try:
        yield
    finally:
        for memory, before in zip(memories, saved, strict=True):
            memory.clear()
            memory.update(before)


def _own_package(function: Callable[..., object]) -> str:
    return own_package(str(getattr(inspect.unwrap(function), "__module__", None)))


def _replacement(name: Hashable, objects: frozenset[Opaque]) -> str:
    """Nothing for a transform's first opaque objects, and a new text each time that others take their place."""
    known = _opaque.get(name)
    if known is None or known[0] != objects:
        known = _opaque[name] = (objects, secrets.token_hex(16) if known else "")
    return known[1]


def _are_as_loaded(sources: Collection[SourceFile]) -> bool:
    """Whether these files hold all the code that has run: there is no notebook, and none was edited meanwhile."""
    with suppress(OSError):
        is_edited = any(Path(source.file).stat().st_mtime > _STARTED for source in sources)
        return "__file__" in namespace_of("__main__") and not is_edited
    return False
