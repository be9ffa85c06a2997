"""Digests a graph of objects, in time that is linear in its size and without recursion."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

_ATOMS = frozenset({str, int, float, complex, bool, type(None)})
_MAX_DEPTH = 1_000_000


class Parts(NamedTuple):
    """What one object is made of."""

    label: str
    items: Sequence[object] = ()
    needs: Collection[Hashable] = ()
    """What else it depends on, which is digested apart."""
    is_unordered: bool = False
    is_library_object: bool | None = False
    """None for a container, which belongs to whoever holds it."""


class ObjectDigest(NamedTuple):
    """An object's hash, and the `needs` of all that it holds."""

    text: str
    needs: frozenset[Hashable]


class Opaque:
    """An object that cannot tell its value, such as a connection or a generator."""

    def __init__(self, value: object, *, is_partly_known: bool = True) -> None:
        self.value = value
        self.is_partly_known = is_partly_known

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opaque) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


class _Frame:
    def __init__(self, value: object, parts: Parts) -> None:
        self.value = value
        self.parts = parts
        self.needs = set(parts.needs)
        self.is_cyclic = False
        self.cycle: int | None = None
        is_flat = _ATOMS.issuperset(map(type, parts.items))
        self.texts = list(map(_atom, parts.items)) if is_flat else []
        self.items = iter(() if is_flat else parts.items)

    def add(self, digest: ObjectDigest, is_cyclic: bool) -> None:
        self.texts.append(digest.text)
        self.needs |= digest.needs
        self.is_cyclic |= is_cyclic

    def finish(self) -> ObjectDigest:
        texts = sorted(self.texts) if self.parts.is_unordered else self.texts
        return ObjectDigest(hash_of(ascii(self.parts.label), str(self.cycle), *texts), frozenset(self.needs))


class Walker:
    """Digests values, each object once. Equal values get one digest, whether or not they share their parts."""

    def __init__(self, describe: Callable[[object], Parts | None]) -> None:
        self._describe = describe
        # Each object is kept, so that no other gets its id.
        self._done: dict[int, tuple[object, ObjectDigest]] = {}

    def digest(self, root: object) -> ObjectDigest:
        """The same, whatever was digested before."""
        stack = [_Frame(None, Parts("", [root]))]
        unfinished: dict[int, _Frame] = {}
        # The digest of a part of a cycle depends on where the cycle was entered, so it holds only for this root.
        cyclic: dict[int, tuple[object, ObjectDigest]] = {}
        cycles = 0
        while True:
            frame = stack[-1]
            for item in frame.items:
                if type(item) in _ATOMS:
                    frame.texts.append(_atom(item))
                elif known := self._done.get(id(item)) or cyclic.get(id(item)):
                    frame.add(known[1], id(item) in cyclic)
                elif above := unfinished.get(id(item)):
                    if above.cycle is None:
                        above.cycle = cycles = cycles + 1
                    frame.add(ObjectDigest(f"^{above.cycle}", frozenset()), is_cyclic=True)
                else:
                    parts = self._describe(item) if len(stack) < _MAX_DEPTH else None
                    if parts and not parts.items and not parts.needs:
                        frame.texts.append(f"<{parts.label!a}>")
                        continue
                    stack.append(_Frame(item, parts) if parts else _give_up(item, stack, unfinished))
                    unfinished[id(stack[-1].value)] = stack[-1]
                    break
            else:
                digest = stack.pop().finish()
                if not stack:
                    return digest
                del unfinished[id(frame.value)]
                if frame.parts.label != "opaque":  # Another holder has to give up as well.
                    (cyclic if frame.is_cyclic else self._done)[id(frame.value)] = (frame.value, digest)
                stack[-1].add(digest, frame.is_cyclic)


def hash_of(*texts: str) -> str:
    """Of lines of text."""
    return hashlib.sha256("\n".join(texts).encode(errors="backslashreplace")).hexdigest()[:32]


def _atom(value: object) -> str:
    # Hexadecimal has no limit on its digits. Unlike repr, ascii does not depend on the version of Unicode.
    return hex(value) if type(value) is int else ascii(value)


def _give_up(value: object, stack: list[_Frame], unfinished: dict[int, _Frame]) -> _Frame:
    """A library's object that holds an opaque one is a running service, whose other insides change by themselves."""
    start = len(stack)
    for depth in range(len(stack) - 1, 0, -1):
        if stack[depth].parts.is_library_object is False:
            break
        if stack[depth].parts.is_library_object:
            start, value = depth, stack[depth].value
    for frame in stack[start:]:
        del unfinished[id(frame.value)]
    del stack[start:]
    return _Frame(value, Parts("opaque", needs=[Opaque(value, is_partly_known=False)]))
