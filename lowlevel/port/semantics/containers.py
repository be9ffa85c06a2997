"""Java's collections, where a list, set or dict does not do the same."""

from __future__ import annotations

import collections
import math
from collections.abc import (
    Callable,
    Collection,
    Iterable,
    MutableMapping,
    MutableSet,
    Sequence,
)
from typing import Any, TypeVar

from lowlevel.port.semantics.numbers import int64
from lowlevel.port.semantics.objects import require, size

_K = TypeVar("_K")
_V = TypeVar("_V")


def add(items: list[_K] | MutableSet[_K], item: _K) -> bool:
    """`Collection.add`, which says whether the item went in."""
    size = len(items)
    if isinstance(items, MutableSet):
        items.add(item)
    else:
        items.append(item)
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


def same_items(first: Iterable[_K], second: Iterable[_K]) -> bool:
    """Whether both hold the same items equally often, in any order."""
    left = list(second)
    return all(remove(left, item) for item in first) and not left


def insert(items: list[_K], position: int, *added: _K) -> None:
    """`List.add` at a position, which throws where `insert` would settle for an end."""
    if not 0 <= position <= len(items):
        raise IndexError(f"Index {position} out of bounds for length {len(items)}")
    items[position:position] = added


def replace_each(items: list[_K], function: Callable[[_K], _K]) -> None:
    """`List.replaceAll`."""
    for position, item in enumerate(items):
        items[position] = function(item)


def fill(items: list[_K], item: _K) -> None:
    items[:] = [item] * len(items)


def array_copy(source: list[_K], start: int, target: list[_K], position: int, count: int) -> None:
    """`System.arraycopy`, which never makes its target longer."""
    sub_list(target, position, position + count)
    target[position : position + count] = sub_list(source, start, start + count)


def replace(items: Any, place: Any, item: _V) -> _V | None:
    """`List.set` and `Map.put`, which give back what was there."""
    old = items[place] if isinstance(items, list) else items.get(place)
    items[place] = item
    return old  # type: ignore[no-any-return]


def compute(mapping: MutableMapping[_K, _V], key: _K, make: Callable[[_K, Any], _V | None]) -> Any:
    """`Map.compute`, in which null stands for an absent value."""
    getattr(mapping, "make_room", int)()
    value = make(key, mapping.get(key))
    if value is None:
        mapping.pop(key, None)
    else:
        getattr(mapping, "put_first", mapping.__setitem__)(key, value)
    return value


def compute_if_present(mapping: MutableMapping[_K, _V], key: _K, make: Callable[[_K, _V], _V | None]) -> Any:
    return None if mapping.get(key) is None else compute(mapping, key, make)


def compute_if_absent(mapping: MutableMapping[_K, _V], key: _K, make: Callable[[_K], _V]) -> Any:
    """`Map.computeIfAbsent`, to which null is the same as absent."""
    getattr(mapping, "make_room", int)()
    value = mapping.get(key)
    if value is None and (value := make(key)) is not None:
        getattr(mapping, "put_first", mapping.__setitem__)(key, value)
    return value


def put_if_absent(mapping: MutableMapping[_K, _V], key: _K, value: _V) -> _V | None:
    """`Map.putIfAbsent`, to which null is the same as absent."""
    if (old := mapping.get(key)) is None:
        mapping[key] = value
    return old


def merge(mapping: MutableMapping[_K, _V], key: _K, value: _V, combine: Callable[[_V, _V], _V]) -> Any:
    """`Map.merge`."""
    require(value)
    return compute(mapping, key, lambda _, old: value if old is None else combine(old, value))


def reduce(combine: Callable[[_K, _K], _K], items: Iterable[_K]) -> _K | None:
    """`Stream.reduce`, which gives nothing for no items."""
    remaining = iter(items)
    result = next(remaining, None)
    for item in remaining:
        result = item if result is None else combine(result, item)
    return result


def total(numbers: Iterable[float]) -> float:
    """The sum of a stream of doubles, which carries each step's rounding error into the next."""
    rounded = excess = plain = 0.0
    for number in numbers:
        step = number - excess
        rounded, excess, plain = rounded + step, (rounded + step - rounded) - step, plain + number
    return plain if math.isnan(rounded - excess) and math.isinf(plain) else rounded - excess


def average(numbers: Iterable[float]) -> float | None:
    """`average` of a stream, which gives nothing for no numbers."""
    found = list(numbers)
    if not found:
        return None
    return (total(found) if isinstance(found[0], float) else float(int64(int(sum(found))))) / len(found)


def group_by(items: Iterable[_V], key: Callable[[_V], _K], into: Any, then: Callable[[list[_V]], Any] = list) -> Any:
    """`Collectors.groupingBy`. `then` makes each group's value of its items."""
    for item in items:
        compute_if_absent(into, require(key(item)), lambda _: []).append(item)
    for name, group in list(dict.items(into)):
        dict.__setitem__(into, name, then(group))
    return into


def put(builder: dict[_K, _V], entries: dict[_K, _V]) -> dict[_K, _V]:
    """Adds to a map's builder, and gives it back for the next call."""
    return to_map(entries.items(), builder, ValueError)


def extend(builder: list[_K], items: Iterable[_K]) -> list[_K]:
    """Adds to a list's or a set's builder, and gives it back for the next call."""
    builder.extend(items)
    return builder


def sub_list(items: list[_K], start: int, end: int) -> list[_K]:
    """A copy of a part, which raises where a slice would be cut short."""
    if not 0 <= start <= end <= len(items):
        raise IndexError(f"from {start} to {end} of {len(items)}")
    return items[start:end]


def to_map(entries: Iterable[tuple[_K, _V]], into: dict[_K, _V], error: type[Exception] = RuntimeError) -> dict[_K, _V]:
    """`Collectors.toMap` and `Map.of`, which fail on a repeated key where a dict would keep the last value."""
    for key, value in entries:
        if put_if_absent(into, key, require(value)) is not None:
            raise error(f"Duplicate key {key}")
    return into


def set_of(*items: _K) -> set[_K]:
    """`Set.of`, which fails on null and on a repeated item."""
    return set(to_map(((require(item), True) for item in items), {}, ValueError))


def copy_of_range(items: list[_K], start: int, end: int, filler: _K) -> list[_K]:
    """`Arrays.copyOfRange`, which fills up what lies beyond the end."""
    count, part = size(end - start, ValueError), sub_list(items, start, max(start, min(end, len(items))))
    return part + [filler] * (count - len(part))


def partition(items: list[_K], length: int) -> list[list[_K]]:
    """Guava's `Lists.partition`."""
    return [items[start : start + length] for start in range(0, len(items), size(length - 1, ValueError) + 1)]


class ArrayDeque(collections.deque[_K]):
    """A deque that takes no null."""

    def append(self, item: _K) -> None:
        super().append(require(item))

    def insert(self, position: Any, item: _K) -> None:
        super().insert(position, require(item))


def peek(items: Iterable[_K], end: int) -> _K | None:
    """The first (0) or the last (-1) item, or null if there is none."""
    ordered = items if isinstance(items, Sequence) else list(items)
    return ordered[end] if len(ordered) else None


def end_of(items: Iterable[_K], end: int) -> _K:
    """`getFirst` (0) or `getLast` (-1), whose failure is no IndexOutOfBoundsException."""
    ordered = items if isinstance(items, Sequence) else list(items)
    if not ordered:
        raise LookupError("There is no item")
    return ordered[end]


def remove_end(items: list[_K], end: int) -> _K:
    """`removeFirst` (0) or `removeLast` (-1)."""
    item = end_of(items, end)
    del items[end]
    return item


def poll_end(items: list[_K], end: int) -> _K | None:
    """`pollFirst` (0) or `pollLast` (-1)."""
    return remove_end(items, end) if len(items) else None


def merge_all(mapping: dict[_K, _V], entries: Iterable[tuple[_K, _V]], combine: Callable[[_V, _V], _V]) -> dict[_K, _V]:
    """`Collectors.toMap` with a function for the values of equal keys."""
    for key, value in entries:
        merge(mapping, key, value, combine)
    return mapping
