"""Maps and sets that are gone through in Java's hash order."""

from __future__ import annotations

import datetime
import struct
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from lowlevel.port.semantics.numbers import int32
from lowlevel.port.semantics.objects import size
from lowlevel.port.semantics.ordering import OrderedSet, _Reordered
from lowlevel.port.semantics.strings import hash_code

_K = TypeVar("_K")
_V = TypeVar("_V")


def _hash_of(key: Any) -> int | None:
    """`hashCode`, or None if Java's differs from one run to the next."""
    if key is None or isinstance(key, bool):
        return {None: 0, True: 1231, False: 1237}[key]
    if isinstance(key, str):
        return hash_code(key)
    if isinstance(key, int | float):
        bits = key if isinstance(key, int) else struct.unpack(">q", struct.pack(">d", key))[0]
        return int(bits if isinstance(key, int) and int32(bits) == bits else bits ^ bits >> 32)
    if type(key) is datetime.date:
        return (key.year & 0xFFFFF800) ^ ((key.year << 11) + (key.month << 6) + key.day)
    return None


class HashMap(_Reordered[_K, _V]):
    """A dict with Java's table of buckets. Where a key goes depends on its hash and on how the table has grown."""

    def __init__(self, entries: Mapping[_K, _V] | None = None, capacity: int = 16) -> None:
        super().__init__()
        self._capacity = 1 << max(size(capacity, ValueError) - 1, 0).bit_length()
        self._is_used, self._is_exact = False, True
        self._buckets: dict[int, list[_K]] = {}
        for key, value in (entries or {}).items():
            self[key] = value

    @classmethod
    def copy_of(cls, other: Mapping[_K, _V]) -> HashMap[_K, _V]:
        made = cls(capacity=1 if other else 16)
        made.update(other)
        return made

    def __setitem__(self, key: _K, value: _V) -> None:
        if key not in self:
            self._insert(key, at_head=False)
        super().__setitem__(key, value)
        self.make_room()

    def put_first(self, key: _K, value: _V) -> None:
        """How `merge` and `computeIfAbsent` add a key: at the head of its bucket, and with no room made afterwards."""
        if key not in self:
            self._insert(key, at_head=True)
        super().__setitem__(key, value)

    def make_room(self) -> None:
        if len(self) > self._capacity * 3 // 4:
            self._grow()

    def update(self, other: Any) -> None:
        if other and not self._is_used:
            self._capacity = max(self._capacity, 1 << (len(other) * 4 // 3).bit_length())
        while len(other) > self._capacity * 3 // 4:
            self._grow()
        for key, value in other.items():
            self[key] = value

    def __delitem__(self, key: _K) -> None:
        super().__delitem__(key)
        self._bucket(key).remove(key)

    def pop(self, key: Any, default: Any = None) -> Any:
        if key in self:
            self._bucket(key).remove(key)
        return super().pop(key, default)

    def clear(self) -> None:
        super().clear()
        self._buckets = {}

    def __iter__(self) -> Iterator[_K]:
        if not self._is_exact:
            warnings.warn("The order of this HashMap or HashSet is not Java's", stacklevel=2)
        return iter([key for number in sorted(self._buckets) for key in self._buckets[number]])

    def __reduce__(self) -> Any:
        return type(self), (), (dict(dict.items(self)), vars(self))

    def __setstate__(self, state: Any) -> None:
        dict.update(self, state[0])
        vars(self).update(state[1])

    def _bucket(self, key: _K) -> list[_K]:
        code = _hash_of(key)
        # In a table this large, a negative Integer and a negative Long part ways.
        if code is None or (self._capacity > 1 << 16 and isinstance(key, int) and key < 0):
            self._is_exact = False
        code = (hash(key) if code is None else code) & 0xFFFFFFFF
        return self._buckets.setdefault((code ^ code >> 16) & (self._capacity - 1), [])

    def _insert(self, key: _K, *, at_head: bool) -> None:
        self._is_used, bucket = True, self._bucket(key)
        bucket.insert(0 if at_head else len(bucket), key)
        if len(bucket) > (7 if at_head else 8):
            if self._capacity < 64:
                self._grow()
            else:
                # Java turns this bucket into a tree.
                self._is_exact = False

    def _grow(self) -> None:
        keys = [key for bucket in self._buckets.values() for key in bucket]
        self._capacity, self._buckets = self._capacity * 2, {}
        for key in keys:
            self._bucket(key).append(key)


class HashSet(OrderedSet[_K]):
    """A set in Java's hash order."""

    def __init__(self, items: Iterable[_K] = (), capacity: int = 16) -> None:
        self._items = HashMap(capacity=capacity)
        self.update(items)

    @classmethod
    def copy_of(cls, items: Collection[_K]) -> HashSet[_K]:
        return cls(items, max(len(items) * 4 // 3 + 1, 16))
