"""A transform's code: its function with all that this uses, the modules that those come from, and their data files."""

from __future__ import annotations

import inspect
import os
import secrets
import time
from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from attrs import frozen

from lowlevel.api.digest import files
from lowlevel.api.digest.definitions import Definition, Describer, Variable
from lowlevel.api.digest.objects import is_unreadable_logic
from lowlevel.api.digest.sources import Project, Source, namespace_of, own_package
from lowlevel.api.digest.walk import Digest, Opaque, Walker, hash_of

_STARTED = time.time()
_THIS_PROCESS = secrets.token_hex(16)
_UNSET = Digest("unset", frozenset())

# Both are kept by a name that a later definition takes over, so that they do not grow.
_changed_by_jobs: dict[Hashable, tuple[_Place, Digest, Digest]] = {}
"""A place, how a job left it, and what it counts as while it stays so."""
_opaque: dict[Hashable, tuple[frozenset[Opaque], str]] = {}
"""The opaque objects that a transform last had, and the text that stands for them."""


@frozen
class Code:
    """What a transform is made of."""

    digest: str
    sources: frozenset[Source]
    """The project's modules that the code is in or imports."""
    data: frozenset[Path]
    """Their data files."""
    unreadable: frozenset[str]
    """The types of the values that make it stale in every new process."""

    @property
    def modules(self) -> frozenset[str]:
        """The names of its sources."""
        return frozenset(source.name for source in self.sources)


@frozen
class _Root:
    function: Callable[..., object]
    name: Hashable


_Place = Variable | _Root


class Digests:
    """The digests of one moment. What transforms share is read once."""

    def __init__(self) -> None:
        self._projects: dict[str, _Values] = {}
        self._data: dict[Path | Source, dict[Path, str]] = {}

    def code(self, function: Callable[..., object], name: Hashable, declaration: str) -> Code:
        """Of a function or a bound method. `name` tells this transform from the others of the process."""
        values = self._values(_own_package(function))
        texts, needs = values.reached_from(_Root(function, name))
        sources = values.project.with_imports(need for need in needs if isinstance(need, Source))
        values.sources |= sources
        counted = set(sources)
        opaque = frozenset(need for need in needs if isinstance(need, Opaque))
        unreadable = frozenset(type(each.value).__name__ for each in opaque if is_unreadable_logic(each))
        if opaque:
            # Any module may have made them.
            counted |= values.project.loaded
            texts.append(_stand_in(name, opaque, made_by_source=not unreadable and _are_as_loaded(counted)))
        holders = {holder for source in counted for holder in (source, source.package_folder) if holder}
        data = {path: text for holder in holders for path, text in self._data_of(holder).items()}
        digest = hash_of(declaration, *sorted({*texts, *data.values(), *(source.digest for source in counted)}))
        return Code(digest, frozenset(sources), frozenset(data), unreadable)

    def value(self, value: object, name: Hashable) -> str:
        """Of settings that a caller passed, which no source stands for."""
        values = self._values("__main__")
        texts, needs = values.reached_from(values.walker.digest(value))
        sources = values.project.with_imports(need for need in needs if isinstance(need, Source))
        if opaque := frozenset(need for need in needs if isinstance(need, Opaque)):
            texts.append(_stand_in(name, opaque, made_by_source=False))
        return hash_of(*sorted({*texts, *(source.digest for source in sources)}))

    def accept_changes(self) -> None:
        """Note that jobs have run since. What they did to their own caches and counters is no edit."""
        for own, before in self._projects.items():
            after = _Values(own)
            after.project.with_imports(before.sources)  # For the modules that the jobs have imported.
            for place, digest in before.digests.items():
                if (now := after.read(place)) != digest:
                    _changed_by_jobs[_name_of(place)] = (place, now, digest)

    def _values(self, own: str) -> _Values:
        if own not in self._projects:
            self._projects[own] = _Values(own)
        return self._projects[own]

    def _data_of(self, holder: Path | Source) -> dict[Path, str]:
        if holder not in self._data:
            root = holder.parent if isinstance(holder, Path) else holder.root
            paths = files.data_in(holder) if isinstance(holder, Path) else list(holder.named_files)
            self._data[holder] = {
                path: f"{path.relative_to(root).as_posix()} {files.digest_of_file(path)}" for path in paths
            }
        return self._data[holder]


class _Values:
    def __init__(self, own: str) -> None:
        self.project = Project(own)
        self.walker = Walker(Describer(self.project))
        self.digests: dict[_Place, Digest] = {}
        self.sources: set[Source] = set()

    def reached_from(self, start: _Root | Digest) -> tuple[list[str], set[Hashable]]:
        """The digests of a value and of every global that it leads to, and all that they need."""
        first = start if isinstance(start, Digest) else self._digest(start)
        texts, needs, pending = [first.text], set(first.needs), list(first.needs)
        while pending:
            if isinstance(variable := pending.pop(), Variable) and (digest := self._digest(variable)) is not _UNSET:
                texts.append(digest.text)
                pending += digest.needs - needs
                needs |= digest.needs
        return texts, needs

    def _digest(self, place: _Place) -> Digest:
        if place not in self.digests:
            now = self.read(place)
            change = _changed_by_jobs.get(_name_of(place))
            self.digests[place] = change[2] if change and change[:2] == (place, now) else now
        return self.digests[place]

    def read(self, place: _Place) -> Digest:
        if isinstance(place, _Root):
            return self.walker.digest(place.function)
        if place.name not in place.namespace:
            return _UNSET
        value: Any = place.namespace.get(place.name)
        source = self.project.source_of(place.namespace)
        if source and place.name in source.syntax.volatile:
            digest = Digest("volatile", frozenset({Opaque(value)}))
        else:
            value = Definition(value) if issubclass(type(value), type) else _portable(value, source)
            digest = self.walker.digest(value)
        return digest._replace(text=f"{source and source.digest} {place.name} {digest.text}")


def note_sources(function: Callable[..., object]) -> None:
    """Read the files of a function's module and of its imports now, while they are most likely as they were loaded."""
    project = Project(_own_package(function))
    project.with_imports(filter(None, [project.source_of(getattr(inspect.unwrap(function), "__globals__", {}))]))


def are_alike(first: Callable[..., object], second: Callable[..., object]) -> bool:
    """Whether two methods are bound to equal instances, as far as can be told."""
    walker = _Values(_own_package(first)).walker
    return walker.digest(first).text == walker.digest(second).text


def forget() -> None:
    """Start as a new process would, for one that imports the project afresh."""
    _changed_by_jobs.clear()
    _opaque.clear()


def _own_package(function: Callable[..., object]) -> str:
    return own_package(str(getattr(inspect.unwrap(function), "__module__", None)))


def _name_of(place: _Place) -> Hashable:
    return place.name if isinstance(place, _Root) else (str(place.namespace.get("__name__")), place.name)


def _portable(value: object, source: Source | None) -> object:
    """A path within the project is the same wherever the project is checked out."""
    if source and (type(value) is str or issubclass(type(value), PurePath)):
        text, root = str(value), str(source.root)
        if f"{text}{os.sep}".startswith(f"{root}{os.sep}"):
            return (type(value) is str, "in the project", text[len(root) :])
    return value


def _stand_in(name: Hashable, objects: frozenset[Opaque], *, made_by_source: bool) -> str:
    """Opaque objects go by the source that made them, until others take their place. Those run the job again."""
    known = _opaque.get(name)
    if known is None or known[0] != objects:
        known = _opaque[name] = (objects, secrets.token_hex(16) if known else "")
    return known[1] or ("" if made_by_source else _THIS_PROCESS)


def _are_as_loaded(sources: Collection[Source]) -> bool:
    """Whether these files hold all the code that has run: there is no notebook, and none was edited meanwhile."""
    with suppress(OSError):
        is_edited = any(Path(source.file).stat().st_mtime > _STARTED for source in sources)
        return "__file__" in namespace_of("__main__") and not is_edited
    return False
