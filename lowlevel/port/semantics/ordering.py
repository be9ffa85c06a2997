"""Java's orderings, as sort keys, and its sorted collections."""

from __future__ import annotations

import enum
import functools
import math
import operator
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Mapping, MutableSet, ValuesView
from typing import Any, TypeVar

from lowlevel.port.semantics.numbers import compare
from lowlevel.port.semantics.objects import require

_K = TypeVar("_K")
_V = TypeVar("_V")
_Key = Callable[[Any], Any]


def natural_order(item: Any) -> Any:
    """The key by which Java sorts: an enum by its position, a string by its UTF-16 units, NaN last."""
    if isinstance(item, float):
        return (True, 0.0, 0.0) if math.isnan(item) else (False, item, math.copysign(1, item))
    if isinstance(item, enum.Enum):
        return list(type(item)).index(item)
    if hasattr(item, "compare_to"):
        return functools.cmp_to_key(type(item).compare_to)(item)
    return item.encode("utf-16-be", "surrogatepass") if isinstance(item, str) else item


def by(key: _Key, order: _Key = natural_order) -> _Key:
    """`Comparator.comparing`."""
    return lambda item: order(key(item))


def in_turn(*keys: _Key) -> _Key:
    """`thenComparing`, which works out a key only if those before it tie."""
    comparisons = [comparator(key) for key in keys]
    return functools.cmp_to_key(lambda a, b: next(filter(None, (each(a, b) for each in comparisons)), 0))


def descending(key: _Key) -> _Key:
    """`reversed`."""
    compare_keys = comparator(key)
    return functools.cmp_to_key(lambda a, b: compare_keys(b, a))


def nulls_first(key: _Key) -> _Key:
    return lambda item: (0,) if item is None else (1, key(item))


def nulls_last(key: _Key) -> _Key:
    return lambda item: (1,) if item is None else (0, key(item))


def comparator(key: _Key) -> Callable[[Any, Any], int]:
    """A `Comparator` that orders by a sort key."""
    return lambda a, b: compare(key(a), key(b))


def in_order(items: Iterable[_K]) -> Iterable[_K]:
    """The items in an order that is the same in every process, which a Python set's is not."""
    return sorted(items, key=str) if isinstance(items, set) else items


def nearest(keys: Iterable[_K], key: _K, side: str) -> _K | None:
    """`floor`, `ceiling`, `lower` or `higher` of a sorted set or map."""
    test = {"floor": operator.le, "ceiling": operator.ge, "lower": operator.lt, "higher": operator.gt}[side]
    found = [each for each in keys if test(natural_order(each), natural_order(key))]
    return found[-1 if side in ("floor", "lower") else 0] if found else None


def nearest_entry(mapping: Mapping[_K, _V], key: _K, side: str) -> tuple[_K, _V] | None:
    """`floorEntry` and its like."""
    found = nearest(mapping, key, side)
    return None if found is None else (found, mapping[found])


class OrderedSet(MutableSet[_K]):
    """A set that keeps the order in which items came."""

    def __init__(self, items: Iterable[_K] = ()) -> None:
        self._items = self._new_map()
        self.update(items)

    def _new_map(self) -> dict[_K, None]:
        return {}

    def add(self, value: _K) -> None:
        self._items[value] = None

    def discard(self, value: _K) -> None:
        self._items.pop(value, None)

    def clear(self) -> None:
        self._items.clear()

    def update(self, items: Iterable[_K]) -> None:
        for item in items:
            self.add(item)

    def __contains__(self, value: object) -> bool:
        return value in self._items

    def __iter__(self) -> Iterator[_K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


class _Reordered(dict[_K, _V]):
    """A dict whose views follow its `__iter__`."""

    def keys(self) -> Any:
        return KeysView(self)

    def values(self) -> Any:
        return ValuesView(self)

    def items(self) -> Any:
        return ItemsView(self)


class TreeMap(_Reordered[_K, _V]):
    """A dict that is gone through in the order of its keys, and has no use for null as one."""

    def __iter__(self) -> Iterator[_K]:
        return iter(sorted(dict.keys(self), key=natural_order))

    def __setitem__(self, key: _K, value: _V) -> None:
        super().__setitem__(require(key), value)

    def __contains__(self, key: object) -> bool:
        return super().__contains__(require(key))

    def get(self, key: Any, default: Any = None) -> Any:
        return super().get(require(key), default)


class EnumMap(TreeMap[_K, _V]):
    """A `TreeMap` that may be asked about null."""

    def __contains__(self, key: object) -> bool:
        return key is not None and super().__contains__(key)

    def get(self, key: Any, default: Any = None) -> Any:
        return default if key is None else super().get(key, default)


class TreeSet(OrderedSet[_K]):
    """A set that is gone through in sorted order."""

    def _new_map(self) -> dict[_K, None]:
        return TreeMap()


class EnumSet(OrderedSet[_K]):
    def _new_map(self) -> dict[_K, None]:
        return EnumMap()
