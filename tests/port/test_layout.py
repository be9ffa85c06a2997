"""How a tree of classes becomes modules that import, and that read well."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark import cloudpickle

from lowlevel.port import semantics
from lowlevel.port.python.support import support_module


def test_a_transform_reads_as_if_written_by_hand(translate):
    done = translate(
        WarmReadings="""
        private static final int LIMIT = 30; // degrees

        /** Keeps what is above {@code LIMIT}. */
        @Compute
        public void myComputeFunction(@Input("/in") FoundryInput myInput, @Output("/out") FoundryOutput myOutput) {
            Dataset<Row> df = myInput.asDataFrame().read();

            df = df
                // faulty sensors report null
                .na().drop()
                .filter(df.col("celsius").gt(LIMIT).and(col("site").equalTo("north")));
            myOutput.getDataFrameWriter(df).write();
        }"""
    )
    assert (
        done.text("warm_readings")
        == '''\
from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, Output, WriteMode, compute, transform_profiles
from pyspark.sql import functions as F

LIMIT = 30  # degrees


@compute
@transform_profiles("foundry")
def warm_readings(
    my_input: Annotated[FoundryInput, Input("/in")], my_output: Annotated[FoundryOutput, Output("/out")]
) -> None:
    """Keeps what is above `LIMIT`."""
    df = my_input.as_dataframe().read()

    df = (
        df
        # faulty sensors report null
        .na.drop().filter((df["celsius"] > LIMIT) & (F.col("site") == "north"))
    )
    my_output.get_dataframe_writer(df).write(WriteMode.SNAPSHOT)
'''
    )


@pytest.mark.parametrize("first", ["a", "b"])
def test_modules_that_use_each_other_import_in_either_order(translate, first):
    done = translate(
        A="static final int BASE = 2; static int f() { return B.DOUBLED + B.g(); }",
        B="static final int DOUBLED = A.BASE * 2; static int g() { return A.BASE; }",
    )
    done.load(first)
    assert done.load("a").f() == 6


def test_constants_may_use_what_is_declared_below_them(translate):
    done = translate(
        A="""
        static final List<String> NAMES = new ArrayList<>();
        static { NAMES.add(Kind.BIG.label); }
        static final String ALL = describe(new Child());
        static String describe(Parent it) { return it.name() + NAMES; }
        static class Child extends Parent { String name() { return "child of " + super.name(); } }
        static class Parent { String name() { return "parent"; } }
        enum Kind { BIG(PREFIX + "big"); final String label; Kind(String label) { this.label = label; } }
        static final String PREFIX = "very ";"""
    )
    assert done.load("a").ALL == "child of parent[very big]"


def test_a_static_that_changes_is_shared(translate):
    done = translate(
        A="static int count; static void add() { count++; }",
        B="static int f() { A.add(); A.count += 10; A.add(); return A.count; }",
    )
    assert done.load("b").f() == 12


def test_variables_hide_neither_functions_nor_modules(translate):
    done = translate(
        Ranges="static int pick(int n) { return n + 1; }",
        A="""
        static int total(int n) { return n * 2; }
        static int f(int ranges, int pick, int java) {
            int total = total(ranges);
            return Ranges.pick(total) + pick / java;
        }""",
    )
    assert done.load("a").f(3, -7, 2) == 4


def test_null_is_followed_through_helpers_and_collections(translate):
    done = translate(
        A="""
        static String label(String name) { return "<" + name + ">"; }
        static void fill(List<String> names, Map<String, String> from) { names.add(from.get("missing")); }""",
        B="""
        static String f() {
            List<String> names = new ArrayList<>();
            A.fill(names, new HashMap<>());
            return A.label(names.get(0));
        }""",
    )
    assert done.load("b").f() == "<null>"
    assert "name: str | None" in done.text("a")


def test_users_text_stays_text(translate):
    done = translate(
        A=r'''
        /** Ends in a quote, after """ and a backslash \ " */
        static String f(String x) { /* one
            two */ return "{" + x + "}\"\\\n#" + "'" + x.replace("\\", "'\""); }'''
    )
    module = done.load("a")
    assert module.f("a\\") == "{a\\}\"\\\n#'a'\""
    assert module.f.__doc__.strip() == 'Ends in a quote, after """ and a backslash \\ "'


def test_a_long_chain_is_translated(translate):
    chain = "".join(f'\n.withColumn("c{number}", lit({number}))' for number in range(300))
    done = translate(A=f"static Dataset<Row> f(Dataset<Row> df) {{ return df{chain}; }}")
    assert done.problems == []
    assert done.text("a").count(".withColumn(") == 300


def test_the_support_module_holds_only_what_is_used(translate):
    done = translate(A="static int f(int a, int b) { return a % b; }")
    assert [name for name in vars(done.load("java")) if not name.startswith("_")] == ["annotations", "div", "rem"]


@pytest.mark.parametrize(
    ("body", "python"),
    [
        ("int n = 0; for (String each : parts) { n++; } return n + 1;", "n += 1"),
        ("long sum = 0; for (String each : parts) { sum += each.length(); } return sum;", "sum_ += java.length(each)"),
        ("int i = number; while (i > 0) { i--; } return i;", "i -= 1"),
        ("for (int i = 0; i < number; i++) { parts[i] = parts[i / 2]; } return 0;", "parts[i] = parts[i // 2]"),
        ("return parts[parts.length - 2];", "return parts[-2]"),
        ("return (long) number * number;", "return number * number"),
        ('return text != null && text.equals("a");', 'text is not None and text == "a"'),
        ("return text.toUpperCase();", "return text.upper()"),
        ("Map<String, String> m = new HashMap<>(); m.put(text, text); return m.get(text);", "m: dict[str, str] = {}"),
        ("return java.math.BigDecimal.valueOf(1.075);", 'return Decimal("1.075")'),
        ("return java.time.LocalDate.of(2024, 1, 1).minusYears(1);", "minus(datetime.date(2024, 1, 1), years=1)"),
    ],
)
def test_no_helper_is_called_where_the_plain_operation_agrees(translate, body, python):
    assert python in translate(A=f"static Object f(int number, String text, String[] parts) {{ {body} }}").text("a")


def test_a_class_with_no_state_is_only_its_functions(translate):
    done = translate(
        doubler="private final int factor = 2; int apply(int n) { return n * factor; }",
        A="static int f() { doubler it = new doubler(); return it.apply(new doubler().apply(1)); }",
    )
    assert ("class" in done.text("doubler"), done.load("a").f()) == (False, 4)


def test_every_helper_can_be_sent_to_a_worker(tmp_path, monkeypatch):
    """A UDF takes the module `java` along whole."""
    names = re.findall(
        r"(?m)^(?:def|class) (\w+)", "".join(map(Path.read_text, Path(semantics.__file__).parent.glob("*.py")))
    )
    (tmp_path / "all_helpers.py").write_text(support_module(f"java.{name}" for name in names), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("all_helpers")
    cloudpickle.register_pickle_by_value(module)
    try:
        sent = cloudpickle.dumps((module, module.HashSet(["pear", "fig"]), module.date_of(10000, 1, 1)))
    finally:
        cloudpickle.unregister_pickle_by_value(module)
    script = "import pickle, sys; java, items, day = pickle.load(sys.stdin.buffer); print(java.to_string(items), day)"
    assert (
        subprocess.check_output([sys.executable, "-c", script], input=sent).split()
        == b"[pear, fig] +10000-01-01".split()
    )


def test_every_helper_that_a_rule_names_exists():
    rules = "".join(
        path.read_text()
        for part in ("library", "translate")
        for path in Path(semantics.__file__).parents[1].glob(f"{part}/**/*.py")
    )
    named = set(re.findall(r"\bjava\.(\w+)\b(?![{.\\])", rules)) - {"sql", "util", "f"}
    defined = {
        each.strip()
        for each in re.findall(r"(?m)^(?:def |class )?(\w+)", support_module(f"java.{name}" for name in named))
    }
    assert named - defined == set()


def test_a_char_source_gives_lines(translate):
    """The Guava that PySpark 3.5 ships is too old to compare this with."""
    done = translate(A="static List<String> f(String text) { return CharSource.wrap(text).readLines(); }")
    assert done.load("a").f("a\r\nb\rc\n") == ["a", "b", "c"]
