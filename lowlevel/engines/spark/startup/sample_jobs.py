"""Small, typical Spark jobs. They are run to list the classes that Spark loads, or to warm up a JVM."""

from __future__ import annotations

from pathlib import Path

from pyspark.sql import DataFrame, Observation, SparkSession, Window
from pyspark.sql import functions as F

_COLUMNS = {
    "id": "id",
    "part": "cast(id % 7 as int)",
    "amount": "id / 3",
    "price": "cast(id as decimal(10, 2))",
    "name": "concat('name ', id % 100)",
    "even": "id % 2 = 0",
    "day": "date_add(date '2024-01-01', cast(id % 30 as int))",
    "at": "timestamp_seconds(id)",
    "tags": "array('a', 'b')",
    "pair": "struct(id)",
}


def read_filter_write(spark: SparkSession, folder: Path) -> DataFrame:
    """Run the most common kind of job, and return its input."""
    rows = spark.range(5_000).selectExpr(*(f"{value} as `{name}`" for name, value in _COLUMNS.items()))
    _write(rows, folder / "rows")
    rows = spark.read.schema(rows.schema).parquet(*map(str, (folder / "rows").glob("*.parquet")))
    _write(rows.filter("amount > 30 and name != 'x'").observe(Observation(), F.count(F.lit(1))), folder / "out")
    return rows


def run_all(spark: SparkSession, folder: Path) -> None:
    """Also run aggregations, windows, joins and CSV."""
    rows = read_filter_write(spark, folder)
    totals = rows.groupBy("part").agg(
        F.sum("amount").alias("total"), F.max("at").alias("last"), F.count("*").alias("n")
    )
    ranked = rows.withColumn("rank", F.row_number().over(Window.partitionBy("part").orderBy(F.desc("at"))))
    _write(ranked.join(totals, "part").where(F.col("rank") < 3), folder / "out")
    _write(rows.unionByName(rows).dropDuplicates(["id"]).join(rows.hint("merge"), "id", "left_anti"), folder / "out")
    rows.select(F.when(F.col("even"), F.upper("name")).alias("name")).distinct().orderBy("name").collect()
    rows.select("id", "name", "day").write.mode("overwrite").csv(str(folder / "text"), header=True)
    spark.read.csv(str(folder / "text"), header=True).count()


def _write(frame: DataFrame, folder: Path) -> None:
    frame.write.mode("overwrite").parquet(str(folder))
