"""Reads each named Delta table into NAME.arrow. It runs on a Python of its own, which has delta-spark."""

import os
import sys
from pathlib import Path

import pyarrow as pa
from delta import configure_spark_with_delta_pip
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

CENTRAL_ONLY = """<ivysettings>
  <settings defaultResolver="central"/>
  <resolvers><ibiblio name="central" m2compatible="true"/></resolvers>
</ivysettings>"""

Path("ivysettings.xml").write_text(CENTRAL_ONLY)
os.environ["PYSPARK_PYTHON"] = sys.executable
settings = {
    "spark.master": "local[1]",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.jars.ivy": f"{sys.prefix}/ivy",
    "spark.jars.ivySettings": str(Path("ivysettings.xml").absolute()),
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.ui.enabled": "false",
}
spark = configure_spark_with_delta_pip(SparkSession.builder.config(map=settings)).getOrCreate()
for folder in map(Path, sys.argv[1:]):
    frame = spark.read.format("delta").load(str(folder))
    table = frame.toArrow()
    with pa.ipc.new_file(f"{folder.name}.arrow", table.schema) as writer:
        writer.write(table)
    # Wrong statistics would make a filter pass over a file.
    for name in {"text", "day", "zoneless", "instant"}.intersection(frame.columns):
        values = table[name].drop_null().cast(pa.string()).to_pylist()
        literals = [F.lit(value).cast(frame.schema[name].dataType) for value in values]
        condition = F.lit(False)
        for literal in literals:
            condition |= F.col(name) == literal
        assert frame.filter(condition).count() == len(values), name
