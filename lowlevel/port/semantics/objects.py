"""Null, and what all objects share."""

from __future__ import annotations

import enum
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

_E = TypeVar("_E", bound=enum.Enum)
_K = TypeVar("_K")
_V = TypeVar("_V")


class Unsupported(BaseException):
    """Java would go on, and Python cannot. It is no `Exception`, so that no ported `catch` hides it."""


def to_do(message: str) -> Any:
    """Stands for a value that is left to port by hand."""
    raise NotImplementedError(message)


def require(value: _K | None, message: str = "The value is null") -> _K:
    """The value, where Java throws a NullPointerException if it is null."""
    if value is None:
        raise TypeError(message)
    return value


def index(position: int) -> int:
    """A position, where Java throws for a negative one and Python would count from the end."""
    if position < 0:
        raise IndexError(f"Index {position} out of bounds")
    return position


def size(count: int, error: type[Exception] = RuntimeError) -> int:
    """A number of items, where Java throws for a negative one."""
    if count < 0:
        raise error(f"The size {count} is negative")
    return count


def assign(owner: Any, place: str | int, value: _V) -> _V:
    """Assigns a field or an element inside an expression."""
    if isinstance(place, str):
        setattr(owner, place, value)
    else:
        owner[place] = value
    return value


def exchange(owner: Any, place: str | int, value: _V) -> _V:
    """Like `assign`, but gives the value from before, as `count++` does."""
    before: _V = getattr(owner, place) if isinstance(place, str) else owner[place]
    assign(owner, place, value)
    return before


def enum_value(members: type[_E], name: str) -> _E:
    """`valueOf`, which raises what a `catch` of IllegalArgumentException was translated to."""
    if require(name) not in members.__members__:
        raise ValueError(f"No enum constant {members.__name__}.{name}")
    return members[name]


def or_else(value: _K | None, fallback: _K) -> _K:
    """The value unless it is null. Unlike `or`, it keeps zero and the empty string."""
    return fallback if value is None else value


def present(value: _K | None) -> _K:
    """`Optional.get`."""
    if value is None:
        raise LookupError("No value present")
    return value


def if_present(value: _K | None, function: Callable[[_K], _V]) -> _V | None:
    """`Optional.map`."""
    return None if value is None else function(value)


def present_or_else(value: _K | None, action: Callable[[_K], object], otherwise: Callable[[], object]) -> None:
    """`Optional.ifPresentOrElse`."""
    if value is None:
        otherwise()
    else:
        action(value)


def only_if(value: _K | None, test: Callable[[_K], bool]) -> _K | None:
    """`Optional.filter`."""
    return value if value is not None and test(value) else None


def or_else_get(value: _K | None, make: Callable[[], _K]) -> _K:
    """`Optional.orElseGet`."""
    return make() if value is None else value


def or_else_throw(value: _K | None, make: Callable[[], Exception]) -> _K:
    """`Optional.orElseThrow`."""
    if value is None:
        raise make()
    return value


def resource(name: str, package: str = "") -> IO[bytes] | None:
    """`getResourceAsStream`. A name with no slash in front is looked for in the Java package's folder."""
    folder = Path(__file__).parent
    if not folder.exists():
        raise Unsupported(f"The resource {name} is not on this machine. Read it in the transform, outside any UDF.")
    path = name[1:] if name.startswith("/") else f"{package}/{name}".lstrip("/")
    # As on a class path, the tests' resources come first, and only while the tests run.
    roots = [*filter(None, [os.environ.get("PORTED_TEST_RESOURCES")]), str(folder / "java-resources")]
    found = next((Path(root, path) for root in roots if Path(root, path).is_file()), None)
    return None if found is None else io.BytesIO(found.read_bytes())
