"""Every overload of Spark's `functions` and `Column` that is translated builds the expression that Java builds."""

import importlib
import re

import pytest

from lowlevel.port import compile_java, port

_ARGUMENTS = {
    "org.apache.spark.sql.Column": 'functions.col("c{}")',
    "org.apache.spark.sql.Column[]": 'functions.col("c{}"), functions.col("more")',
    "java.lang.String": '"s{}"',
    "java.lang.String[]": 'new String[] {{"s{}", "more"}}',
    "java.lang.Object": '"o{}"',
    "java.lang.Object[]": '"o{}", 7',
    "boolean": "true",
    "int": "{} + 2",
    "long": "3000000000L + {}",
    "double": "0.25 + {}",
}
_TRANSFORM = '@Compute @Output("/Sweep/none") public Dataset<Row> run() { return null; }'


def calls(spark):
    jvm = spark.sparkContext._jvm
    for owner, receiver in (("functions", "functions"), ("Column", 'functions.col("it")')):
        methods = jvm.java.lang.Class.forName(f"org.apache.spark.sql.{owner}").getMethods()
        pattern = rf"public (?:static )?org.apache.spark.sql.Column org.apache.spark.sql.{owner}\.([\w$]+)\((.*?)\)"
        for name, spelled in sorted(re.findall(pattern, "\n".join(each.toString() for each in methods))):
            kinds = spelled.split(",") if spelled else []
            is_callable = name != "char" and not any(kind.endswith("[]") for kind in kinds[:-1])
            if is_callable and all(kind in _ARGUMENTS for kind in kinds):
                yield f"{receiver}.{name}({', '.join(_ARGUMENTS[kind].format(n) for n, kind in enumerate(kinds))})"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_translated_overloads_build_the_same_expression(spark, tmp_path, monkeypatch):
    sources = list(calls(spark))
    methods = [f"public static Column call{number}() {{ return {source}; }}" for number, source in enumerate(sources)]
    head = "import com.palantir.transforms.lang.java.api.*; import org.apache.spark.sql.*; public class Sweep {"
    (tmp_path / "Sweep.java").write_text("\n".join([head, *methods, _TRANSFORM, "}"]))
    compile_java([tmp_path])
    refused = {problem.line - 2 for problem in port([tmp_path], tmp_path / "sweep").problems}
    monkeypatch.syspath_prepend(tmp_path)
    python = importlib.import_module("sweep.sweep")
    java = spark._jsparkSession.sharedState().jarClassLoader().loadClass("Sweep")

    def built(make):
        try:
            return re.sub(r"-?\d{12,}L", "seed", make().toString()).replace("random(", "rand(")
        except Exception:
            return "fails"

    differing = {}
    for number, source in enumerate(sources):
        if number not in refused:
            expected = built(lambda: java.getMethod(f"call{number}", None).invoke(None, None))  # noqa: B023
            actual = built(lambda: getattr(python, f"call{number}")()._jc)  # noqa: B023
            # PySpark spells out some defaults that Java leaves to Spark.
            if expected not in (actual, "fails") and not actual.startswith(
                expected[:-1] + ", " * (expected[-2] != "(")
            ):
                differing[source] = expected, actual
    assert len(refused) < len(sources) / 10
    assert differing == {}
