"""Java's iterators, which say whether there is more before they give it."""

from __future__ import annotations

import collections
import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, MutableSet
from typing import Any, TypeVar

_K = TypeVar("_K")


class Lookahead(Iterator[_K]):
    """An iterator with `hasNext` and `remove`."""

    def __init__(self, items: Iterable[_K]) -> None:
        self._source = items
        self._items = iter(list(items) if isinstance(items, list | MutableSet | collections.deque) else items)
        self._ahead: list[_K] = []
        self._last: list[_K] = []
        self._kept = 0

    def has_next(self) -> bool:
        self._ahead = self._ahead or list(itertools.islice(self._items, 1))
        return bool(self._ahead)

    def __next__(self) -> _K:
        self._last = [self._ahead.pop() if self._ahead else next(self._items)]
        self._kept += 1
        return self._last[0]

    def remove(self) -> None:
        if not self._last or not isinstance(self._source, list | MutableSet | collections.deque):
            raise RuntimeError("There is nothing to remove")
        item, self._kept = self._last.pop(), self._kept - 1
        if isinstance(self._source, MutableSet):
            self._source.discard(item)
        else:
            del self._source[self._kept]


class OwnIterator:
    """Makes a Python iterator of a class that has `has_next` and `next`."""

    def __iter__(self) -> Any:
        return self

    def __next__(self: Any) -> Any:
        if not self.has_next():
            raise StopIteration
        return self.next()


class _EndOfData(BaseException):
    pass


def end_of_data() -> Any:
    """Guava's `endOfData`, which here also leaves `compute_next`."""
    raise _EndOfData


def computing(compute_next: Callable[[], _K]) -> Lookahead[_K]:
    """An iterator that calls a function for each item, until that calls `end_of_data`."""

    def items() -> Iterator[_K]:
        with contextlib.suppress(_EndOfData):
            while True:
                yield compute_next()

    return Lookahead(items())


def stepping(has_next: Callable[[], bool], take: Callable[[], _K]) -> Lookahead[_K]:
    """An iterator made of the two methods of an anonymous class."""
    return computing(lambda: take() if has_next() else end_of_data())


class AbstractIterator(OwnIterator):
    """Guava's, for a class that has `compute_next`."""

    def _computed(self: Any) -> Lookahead[Any]:
        items: Lookahead[Any] = vars(self).setdefault("_computing", computing(self.compute_next))
        return items

    def has_next(self) -> bool:
        return self._computed().has_next()

    def next(self) -> Any:
        return next(self._computed())
