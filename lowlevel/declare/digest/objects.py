"""What an object is made of. By default that is what pickle would keep of it, which is all that makes it itself."""

from __future__ import annotations

import copyreg
import dataclasses
import hashlib
import io
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, cast

from lowlevel.declare.digest.walk import Opaque, Parts

_PICKLE_STARTS = (b"\x80\x04\x95", b"\x80\x05\x95")
_ENGINES = ("pyspark.sql.", "pyarrow.", "polars.", "pandas.", "duckdb.")
_PICKLE_HOOKS = ("__getstate__", "__reduce__", "__reduce_ex__")

REMEMBERS = "remembers"
"""Among the needs of a value that keeps what earlier jobs have computed."""

# These say how a job runs and not what it computes, so only their type counts.
TYPE_ONLY = frozenset(
    {
        *("thread.lock", "thread.RLock", "threading.Event", "threading.Condition", "threading.Semaphore"),
        *("threading.Barrier", "logging.Logger", "logging.Handler", "os._Environ"),
        *("pyspark.sql.session.SparkSession", "pyspark.sql.connect.session.SparkSession"),
        *("pyspark.core.context.SparkContext", "pyspark.context.SparkContext"),
        *("lowlevel.store.store.Store", "lowlevel.store.storage.Storage"),
        *("lowlevel.store.catalog.sqlite.SQLite", "lowlevel.store.catalog.postgres.Postgres"),
    }
)


def library_name(module: object, name: str) -> str:
    """Without the private modules that differ between versions, as `pathlib._local` does."""
    top, *inner = str(module).split(".")
    return ".".join([top.lstrip("_"), *(part for part in inner if not part.startswith("_")), name])


def is_unreadable_logic(opaque: Opaque) -> bool:
    """Whether it is a query or a stream of rows, which any setting may have shaped, and not a mere client."""
    value, kind = opaque.value, type(opaque.value)
    if opaque.is_partly_known or "Connection" in kind.__name__ or isinstance(value, io.IOBase):
        return False
    return isinstance(value, Iterator) or is_of_an_engine(kind)


def is_of_an_engine(kind: type) -> bool:
    """Whether it is a frame, an expression or another type of one of the five engines."""
    return library_name(kind.__module__, "").startswith(_ENGINES)


def reduced(value: object, *, is_library_object: bool) -> Parts:
    """By the pickle protocol. Raises for an object that cannot be pickled."""
    kind: Any = type(value)
    reducer = copyreg.dispatch_table.get(kind)
    recipe = cast(Any, reducer(value) if reducer else kind.__reduce_ex__(value, 5))
    if isinstance(recipe, str):
        # It goes by its name, but that of a cache is the name of the function that it wraps.
        wrapped = getattr(value, "__dict__", {}).get("__wrapped__")
        return Parts(library_name(getattr(value, "__module__", ""), recipe), [wrapped], [REMEMBERS] if wrapped else [])
    padded: list[Any] = list(chain(recipe, [None] * 3))
    make, arguments, state, elements, pairs = padded[:5]
    state = None if type(state) is dict and not state else state
    items: list[object] = [kind, make, len(arguments), *arguments, state]
    items += [elements and list(elements), pairs and list(chain.from_iterable(pairs))]
    # Polars keeps a Python function as a pickle within its own bytes, where that may be no more than a name.
    plan = state if isinstance(state, bytes) and kind.__module__.startswith("polars") else b""
    needs = [Opaque(value)] if any(start in plan for start in _PICKLE_STARTS) else []
    is_container = kind.__module__ in ("types", "collections") or kind.__name__ == "Namespace"
    return Parts("object", items, needs, is_library_object=None if is_container else is_library_object)


def users_object(value: object) -> Parts:
    """An instance of a project's class. Its own way to pickle may leave attributes out, or refuse."""
    kind = type(value)
    try:
        parts = reduced(value, is_library_object=False)
    except Exception:
        parts = Parts("object", [kind], [Opaque(value)])
    else:
        if all(getattr(kind, hook, None) is getattr(object, hook, None) for hook in _PICKLE_HOOKS):
            return parts
    return parts._replace(items=[*parts.items, _attributes(value)])


def _attributes(instance: object) -> dict[str, object]:
    found: dict[str, object] = {}
    for name in ["__dict__", *copyreg._slotnames(type(instance))]:  # type: ignore[attr-defined]
        with suppress(AttributeError):
            found[name] = object.__getattribute__(instance, name)
    found.pop("_attrs_cached_hash", None)
    return found


def _bytes(value: Any) -> Parts:
    view = memoryview(value)
    return Parts("bytes", [hashlib.sha256(view if view.c_contiguous else view.tobytes("A")).hexdigest()])


def _sequence(value: Any) -> Parts:
    return Parts(type(value).__name__, list(value), is_library_object=None)


def _set(value: Any) -> Parts:
    return Parts(type(value).__name__, list(value), is_unordered=True, is_library_object=None)


def _mapping(value: Any) -> Parts:
    return Parts("dict", list(chain.from_iterable(value.items())), is_library_object=None)


def _settings(parser: Any) -> Parts:
    sections = [(name, parser.items(name, raw=True)) for name in parser.sections()]
    return Parts("ConfigParser", [type(parser._interpolation), dict(parser.defaults()), sections])


def _field(field: Any) -> Parts:
    defaults = (field.default, field.default_factory)
    return Parts("Field", [[] if each is dataclasses.MISSING else [each] for each in defaults])


def _expression(value: object) -> Parts:
    """It lives outside Python. Its text is not all of it, but tells more edits than its source alone."""
    return Parts("expression", [repr(value)], [Opaque(value)])


def _holding(*names: str) -> Callable[[Any], Parts]:
    return lambda value: Parts(type(value).__name__, [getattr(value, name) for name in names])


# By `library_name`: the types that do not pickle, or not alike on every version of Python.
SPECIAL: dict[str, Callable[[Any], Parts]] = {
    **dict.fromkeys(("builtins.bytes", "builtins.bytearray", "builtins.memoryview", "pickle.PickleBuffer"), _bytes),
    **dict.fromkeys(("builtins.list", "builtins.tuple", "builtins.dict_keys", "builtins.dict_values"), _sequence),
    **dict.fromkeys(("builtins.set", "builtins.frozenset"), _set),
    **dict.fromkeys(("builtins.dict", "builtins.mappingproxy"), _mapping),
    **dict.fromkeys(("builtins.staticmethod", "builtins.classmethod"), _holding("__func__")),
    **dict.fromkeys(("configparser.ConfigParser", "configparser.RawConfigParser"), _settings),
    **dict.fromkeys(
        (f"pathlib.{kind}" for kind in ("PosixPath", "WindowsPath", "PurePosixPath", "PureWindowsPath")),
        lambda path: Parts("Path", [os.fspath(path)]),
    ),
    **dict.fromkeys(
        ("pyspark.sql.column.Column", "pyspark.sql.classic.column.Column", "pyspark.sql.connect.column.Column"),
        _expression,
    ),
    **dict.fromkeys(("duckdb.Expression", "duckdb.duckdb.Expression"), _expression),
    "pyspark.sql.udf.UserDefinedFunction": _holding("func", "_returnType", "evalType", "deterministic"),
    "builtins.dict_items": _sequence,
    "builtins.property": _holding("fget", "fset", "fdel"),
    # What it points at belongs to someone else, so it goes by its source alone.
    **dict.fromkeys(
        ("builtins.weakref", "weakref.ReferenceType"), lambda link: Parts("weakref", needs=[Opaque(type(link))])
    ),
    "dataclasses.Field": _field,
    "fractions.Fraction": _holding("numerator", "denominator"),
    "functools.cached_property": _holding("func"),
    "functools.partial": _holding("func", "args", "keywords"),
}
