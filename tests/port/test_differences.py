"""Where the languages differ, the port gives what the JVM gives, and a word-for-word translation does not."""

import importlib
import math
import re
from pathlib import Path

import pytest
from pyspark import cloudpickle
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lowlevel.port.python.naming import snake

JAVA = Path(__file__).parent / "differences" / "differences"


def methods(name):
    return re.findall(r"public static \S+ (\w+)\(", (JAVA / f"{name}.java").read_text(encoding="utf-8"))


def ported_function(module, name):
    functions = vars(importlib.import_module(f"differences.{module}"))
    return functions.get(snake(name)) or functions[f"{snake(name)}_"]


def naive_fall_through():
    path = ""
    for i in range(4):
        path += {0: "a", 1: "b", 2: "c"}.get(i, "d") + ";"
    return path


def naive_overloads():
    def describe(*words):  # The last definition of a name wins.
        return f"{len(words)} words"

    numbers = [5, 0, 1]
    numbers.remove(0)
    numbers.remove(1)
    return describe(1) + describe(1) + describe("a") + describe("a", "b") + describe(1.5) + str(numbers)


def naive_varargs():
    def count(first, *rest):
        return f"{first}{len(rest)}{str(list(rest) == ['a', 'b']).lower()}"

    return f"{count('none')} {count('array', ['a', 'b'])} {count('loose', 'a', 'b', 'c')}"


def naive_closures():
    later = [lambda: word for word in ["a", "b"]]  # noqa: B023
    return "".join(each() for each in later) + "cd"


NAIVE_TEXTS = {
    "division": lambda: f"{-7 // 2} {7 // -2} {1 // 2 * 4.0}",
    "remainder": lambda: f"{-7 % 3} {7 % -3} {-7.5 % 2} {str(-3 % 2 == 1).lower()}",
    "divisionByZero": lambda: f"{1 / 0.0}",
    "overflow": lambda: f"{30 * 24 * 60 * 60 * 1000}",
    "widening": lambda: f"{5} {1} {max(1, 0.5)} {math.floor(2.5)} {2**3}",
    "rounding": lambda: f"{round(2.5)} {round(-2.5)} {2.675:.2f} {0.5:.0f}",
    "concatenation": lambda: f"{1}{2}x{1}{2}{True}{None}{1e7}{0.0001}a1a{['p', 'q']}",
    "fallThrough": naive_fall_through,
    "overloads": naive_overloads,
    "varargs": naive_varargs,
    "keywords": lambda: compile("from = 1", "naive", "exec"),
    "escapes": lambda: "\101\0\\s\u00e9\ud83d\ude00",
    "splitting": lambda: str("a.b".split(".")),  # noqa: SIM905
    "closures": naive_closures,
}
NAIVE_FRAMES = {
    "precedence": lambda df: df.select(
        (df.n + 1 * 2).alias("a"),
        (df.n - df.m - 1).alias("b"),
        ((df.n > 1) | (df.m > 1) & df.s.isNotNull()).alias("c"),
        ((df.n > 1) == (df.m > 1)).alias("d"),
        (~(df.n < 2)).alias("e"),
    ),
    "identity": lambda df: df.select(F.lit(F.col("n") == F.col("n")).alias("same")),
    "longLiterals": lambda df: df.select(
        F.lit(1).alias("a"), F.when(df.n > 1, 0).alias("b"), (df.n + 1).alias("c"), F.lit(0.1).alias("d")
    ),
    "dropSubset": lambda df: df.na.drop(1, ["m", "s"]),
    "dropHow": lambda df: df.na.drop("any", ["n", "m"]),
    "substr": lambda df: df.select(df.s[1:2].alias("part")),
    "joinOnSeq": lambda df: df.join(df.withColumnRenamed("s", "t"), *["n", "m"], "left"),
    "seqAndVarargs": lambda df: df.select("n", ["m", "s"]).drop(["s"]),
    "except": lambda df: df.select("n").exceptAll(df.select("m")),
    "aggregationOrder": lambda df: df.agg({"s": "max", "n": "mean", "m": "sum"}).toDF("first", "second", "third"),
    "schemasAreValues": lambda df: df.select(
        F.lit(len((base := T.StructType().add("a", "integer")).add("b", "long"))).alias("base"),
        F.lit(len(base)).alias("wider"),
    ),
    "unnamedLiterals": lambda df: df.agg(F.sum(F.lit(1).cast("long"))),
    "arrayFunctionsInALoop": lambda df: df.withColumns(
        {f"plus{step}": F.transform(F.array("n", "m"), lambda x, step=step: x + step) for step in (10, 20)}
    ),
    "varargsAsArray": lambda df: df.join(df.select("n", "m"), ("n", "m")),
    "typeNames": lambda df: df.select(F.lit(T.DecimalType(5, 2).typeName() + "long").alias("name")),
    "statistics": lambda df: df.stat().approxQuantile("n", [0.5], 0),
    "typedValues": lambda df: df.select(F.lit("+".join(row[0] for row in df.select("n").collect())).alias("joined")),
}


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return error


def content(frame):
    return frame.dtypes, sorted(map(repr, frame.collect()))


@pytest.fixture(scope="module")
def frame(spark):
    rows = "(1, 2, 'abcd'), (2, 2, NULL), (3, NULL, NULL), (3, NULL, 'wxyz')"
    return spark.sql(f"SELECT * FROM VALUES {rows} AS t(n, m, s)")


@pytest.fixture
def sent_by_value(ported):
    """Outside a build, nothing ships the package to Spark's workers."""
    package = importlib.import_module("differences")
    cloudpickle.register_pickle_by_value(package)
    yield
    cloudpickle.unregister_pickle_by_value(package)


@pytest.mark.parametrize("name", methods("Language"))
def test_language(ported, call_java, name):
    expected = call_java("differences.Language", name)
    assert ported_function("language", name)() == expected
    if name in NAIVE_TEXTS:
        naive = outcome(NAIVE_TEXTS[name])
        assert isinstance(naive, Exception) or not expected.startswith(naive)


@pytest.mark.parametrize(
    ("owner", "name"), [(owner, name) for owner in ("Idioms", "Library") for name in methods(owner)]
)
def test_idioms(ported, call_java, owner, name):
    assert ported_function(owner.lower(), name)() == call_java(f"differences.{owner}", name)


@pytest.mark.parametrize("name", methods("Frames"))
def test_frames(ported, call_java, spark, frame, name):
    expected = content(DataFrame(call_java("differences.Frames", name, frame._jdf), spark))
    assert content(ported_function("frames", name)(frame)) == expected
    assert outcome(lambda: content(NAIVE_FRAMES[name](frame))) != expected


@pytest.mark.parametrize("name", methods("Datasets"))
def test_datasets(sent_by_value, call_java, spark, frame, name):
    expected = content(DataFrame(call_java("differences.Datasets", name, frame._jdf), spark))
    assert content(ported_function("datasets", name)(frame)) == expected


def test_each_naive_translation_has_an_original():
    assert NAIVE_TEXTS.keys() <= set(methods("Language"))
