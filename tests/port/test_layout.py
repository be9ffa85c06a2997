"""How a tree of classes becomes modules that import, and that read well."""

import pytest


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

from lowlevel import FoundryInput, FoundryOutput, Input, Output, WriteMode, compute
from pyspark.sql import functions as F

LIMIT = 30  # degrees


@compute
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
