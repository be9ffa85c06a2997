"""UDFs that fail only where Java's would."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Any

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lowlevel.port.semantics.objects import Unsupported


def for_spark(value: Any) -> Any:
    """The value with plain dicts for maps, which are all that Spark can read."""
    if isinstance(value, dict):
        return {for_spark(key): for_spark(item) for key, item in value.items()}
    if isinstance(value, T.Row) and hasattr(value, "__fields__"):
        make: Any = T.Row(*value.__fields__)
        return make(*map(for_spark, value))
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(for_spark, value))
    return value


class Udf:
    """Spark runs a Python UDF on all rows, even those that a `when`, an `or` or an earlier filter would spare Java's.

    So this one returns its error beside its result, and Spark raises that only where the result is used.
    """

    def __init__(self, function: Callable[..., Any], result: T.DataType, *, is_deterministic: bool = True) -> None:
        has_map = "map<" in result.simpleString()
        self._function: Callable[..., Any] = (lambda *values: for_spark(function(*values))) if has_map else function
        self._result, self._is_deterministic = result, is_deterministic

    def __call__(self, *columns: Column) -> Column:
        return _unpacked(self._guarded()(*columns))

    def unguarded(self, *columns: Column) -> Column:
        """A plain call, whose column Spark names as it does Java's."""
        made: Column = self._made(self._function, self._result)(*columns)
        return made

    def nondeterministic(self) -> Udf:
        return Udf(self._function, self._result, is_deterministic=False)

    def register(self, registry: Any, name: str) -> Udf:
        registry.register(name, self._made(self._function, self._result))
        registry.register(f"{name}__guarded", self._guarded())
        return self

    def _guarded(self) -> Any:
        function = self._function

        def attempt(*values: Any) -> tuple[Any, str | None]:
            try:
                return function(*values), None
            except (Exception, Unsupported):
                return None, traceback.format_exc(limit=-3)

        return self._made(attempt, T.StructType().add("value", self._result).add("error", T.StringType()))

    def _made(self, function: Callable[..., Any], result: T.DataType) -> Any:
        def run(*values: Any) -> Any:
            return function(*values)

        run.__name__ = "UDF"
        # Whether Arrow is the default depends on the version, and it converts results by other rules than Java's.
        made: Any = F.udf(run, result, useArrow=False)
        return made if self._is_deterministic else made.asNondeterministic()


def call_udf(name: str, *columns: Column) -> Column:
    """Calls a `Udf` by the name that it was registered under."""
    return _unpacked(F.call_udf(f"{name}__guarded", *columns))


def _unpacked(outcome: Column) -> Column:
    return F.when(outcome["error"].isNull(), outcome["value"]).otherwise(F.raise_error(outcome["error"]))
