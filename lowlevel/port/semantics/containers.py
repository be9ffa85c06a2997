"""Java's collections, where a list, set or dict does not do the same."""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import (
    Callable,
    Collection,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    MutableMapping,
    MutableSet,
    ValuesView,
)
from typing import Any, TypeVar

_E = TypeVar("_E", bound=enum.Enum)
_K = TypeVar("_K")
_V = TypeVar("_V")


class OrderedSet(MutableSet[_K]):
    """A set that keeps the order in which items came."""

    def __init__(self, items: Iterable[_K] = ()) -> None:
        self._items = dict.fromkeys(items)

    def add(self, value: _K) -> None:
        self._items[value] = None

    def discard(self, value: _K) -> None:
        self._items.pop(value, None)

    def update(self, items: Iterable[_K]) -> None:
        self._items.update(dict.fromkeys(items))

    def __contains__(self, value: object) -> bool:
        return value in self._items

    def __iter__(self) -> Iterator[_K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


class TreeSet(OrderedSet[_K]):
    """A set that is gone through in sorted order."""

    def __iter__(self) -> Iterator[_K]:
        return iter(sorted(self._items, key=natural_order))


class TreeMap(dict[_K, _V]):
    """A dict that is gone through in the order of its keys."""

    def __iter__(self) -> Iterator[_K]:
        return iter(sorted(super().keys(), key=natural_order))

    def keys(self) -> Any:
        return KeysView(self)

    def values(self) -> Any:
        return ValuesView(self)

    def items(self) -> Any:
        return ItemsView(self)


class Lookahead(Iterator[_K]):
    """An iterator that can say whether there is more."""

    def __init__(self, items: Iterator[_K]) -> None:
        self._items = items
        self._ahead: list[_K] = []

    def has_next(self) -> bool:
        self._ahead = self._ahead or list(itertools.islice(self._items, 1))
        return bool(self._ahead)

    def __next__(self) -> _K:
        return self._ahead.pop() if self._ahead else next(self._items)


def natural_order(item: Any) -> Any:
    """The key by which Java sorts: an enum by its position, a string by its UTF-16 units, NaN last."""
    if isinstance(item, float):
        return (True, 0.0, 0.0) if math.isnan(item) else (False, item, math.copysign(1, item))
    if isinstance(item, enum.Enum):
        return list(type(item)).index(item)
    return item.encode("utf-16-be", "surrogatepass") if isinstance(item, str) else item


def in_order(items: Iterable[_K]) -> Iterable[_K]:
    """The items in an order that is the same in every process, which a Python set's is not."""
    return sorted(items, key=str) if isinstance(items, set) else items


def add(items: list[_K] | MutableSet[_K], item: _K) -> bool:
    """`Collection.add`, which says whether the item went in."""
    size = len(items)
    if isinstance(items, list):
        items.append(item)
    else:
        items.add(item)
    return len(items) > size


def remove(items: list[_K] | MutableSet[_K], item: _K) -> bool:
    """`Collection.remove`, which does not mind a missing item."""
    is_there = item in items
    if is_there:
        items.remove(item)
    return is_there


def remove_if(items: list[_K] | MutableSet[_K], test: Callable[[_K], bool]) -> bool:
    """`Collection.removeIf`."""
    size, kept = len(items), [item for item in items if not test(item)]
    items.clear()
    for item in kept:
        add(items, item)
    return len(kept) < size


def remove_all(items: list[_K] | MutableSet[_K], others: Collection[_K]) -> bool:
    """`Collection.removeAll`."""
    return remove_if(items, lambda item: item in others)


def retain_all(items: list[_K] | MutableSet[_K], others: Collection[_K]) -> bool:
    """`Collection.retainAll`."""
    return remove_if(items, lambda item: item not in others)


def position(items: list[_K], item: _K) -> int:
    """`List.indexOf`, which gives -1 for a missing item."""
    return items.index(item) if item in items else -1


def compute_if_absent(mapping: MutableMapping[_K, _V], key: _K, make: Callable[[_K], _V]) -> Any:
    """`Map.computeIfAbsent`, to which null is the same as absent."""
    value = mapping.get(key)
    if value is None and (value := make(key)) is not None:
        mapping[key] = value
    return value


def put_if_absent(mapping: MutableMapping[_K, _V], key: _K, value: _V) -> None:
    """`Map.putIfAbsent`, to which null is the same as absent."""
    if mapping.get(key) is None:
        mapping[key] = value


def merge(mapping: MutableMapping[_K, _V], key: _K, value: _V, combine: Callable[[_V, _V], _V]) -> _V:
    """`Map.merge`."""
    merged = mapping[key] = value if mapping.get(key) is None else combine(mapping[key], value)
    if merged is None:
        del mapping[key]
    return merged


def reduce(combine: Callable[[_K, _K], _K], items: Iterable[_K]) -> _K | None:
    """`Stream.reduce`, which gives nothing for no items."""
    remaining = iter(items)
    result = next(remaining, None)
    for item in remaining:
        result = item if result is None else combine(result, item)
    return result


def average(numbers: Iterable[float]) -> float | None:
    """`average` of a stream, which gives nothing for no numbers."""
    found = list(numbers)
    return math.fsum(found) / len(found) if found else None


def or_else(value: _K | None, fallback: _K) -> _K:
    """The value unless it is null. Unlike `or`, it keeps zero and the empty string."""
    return fallback if value is None else value


def require(value: _K | None, message: str = "No value present") -> _K:
    """The value, which must not be null."""
    if value is None:
        raise TypeError(message)
    return value


def if_present(value: _K | None, function: Callable[[_K], _V]) -> _V | None:
    """`Optional.map`."""
    return None if value is None else function(value)


def only_if(value: _K | None, test: Callable[[_K], bool]) -> _K | None:
    """`Optional.filter`."""
    return value if value is not None and test(value) else None


def or_else_get(value: _K | None, make: Callable[[], _K]) -> _K:
    """`Optional.orElseGet`."""
    return make() if value is None else value


def group_by(items: Iterable[_V], key: Callable[[_V], _K]) -> dict[_K, list[_V]]:
    """`Collectors.groupingBy`."""
    groups: dict[_K, list[_V]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def put(builder: dict[_K, _V], entries: dict[_K, _V]) -> dict[_K, _V]:
    """Adds to a map's builder, and gives it back for the next call."""
    builder.update(entries)
    return builder


def extend(builder: list[_K], items: Iterable[_K]) -> list[_K]:
    """Adds to a list's or a set's builder, and gives it back for the next call."""
    builder.extend(items)
    return builder


def or_else_throw(value: _K | None, make: Callable[[], Exception]) -> _K:
    """`Optional.orElseThrow`."""
    if value is None:
        raise make()
    return value


def by(key: Callable[[_K], Any]) -> Callable[[_K], Any]:
    """`Comparator.comparing`, as a sort key."""
    return lambda item: natural_order(key(item))


def sub_list(items: list[_K], start: int, end: int) -> list[_K]:
    """A copy of a part, which raises where a slice would be cut short."""
    if not 0 <= start <= end <= len(items):
        raise IndexError(f"from {start} to {end} of {len(items)}")
    return items[start:end]


def enum_value(members: type[_E], name: str) -> _E:
    """`valueOf`, which raises what a `catch` of IllegalArgumentException was translated to."""
    if name not in members.__members__:
        raise ValueError(f"No enum constant {members.__name__}.{name}")
    return members[name]


def to_map(entries: Iterable[tuple[_K, _V]], error: type[Exception] = RuntimeError) -> dict[_K, _V]:
    """`Collectors.toMap`, which fails on a repeated key where a dict would keep the last value."""
    mapping: dict[_K, _V] = {}
    for key, value in entries:
        if key in mapping:
            raise error(f"Duplicate key {key}")
        mapping[key] = value
    return mapping


def merge_all(mapping: dict[_K, _V], entries: Iterable[tuple[_K, _V]], combine: Callable[[_V, _V], _V]) -> dict[_K, _V]:
    """`Collectors.toMap` with a function for the values of equal keys."""
    for key, value in entries:
        merge(mapping, key, value, combine)
    return mapping
