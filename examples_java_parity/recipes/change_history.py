"""Keep a history from full dumps, appending only what changed, so that its consumers stay incremental. Python only.

A row that changes is `removed` in its old form and `added` in its new one, under one version number. The history
cannot be computed again from the input, so the job never writes a SNAPSHOT, whatever the input reports. It sees one
dump per build: build after each.
"""

from typing import Annotated

import pyarrow as pa
from pyspark.sql import functions as F

from lowlevel import FoundryInput, FoundryOutput, Input, Output, WriteMode, compute

SCHEMA = pa.schema({"id": pa.int64(), "hair": pa.string(), "change": pa.string(), "version": pa.int64()})


@compute
def change_history(
    students: Annotated[FoundryInput, Input("/Raw/dump")],
    output: Annotated[FoundryOutput, Output("/Clean/change_history")],
) -> None:
    dump = students.read().select("id", "hair")
    history = output.previous().read(SCHEMA)
    # Compare with where the history ends, not with all of it: a value may change back.
    latest = history.groupBy("id", "hair").agg(F.max_by("change", "version").alias("change"))
    known = latest.filter("change = 'added'").drop("change")
    added = dump.subtract(known).withColumn("change", F.lit("added"))
    removed = known.subtract(dump).withColumn("change", F.lit("removed"))
    version = (history.agg(F.max("version")).first()[0] or 0) + 1
    changes = added.unionByName(removed).withColumn("version", F.lit(version).cast("long"))
    output.get_dataframe_writer(changes).write(WriteMode.UPDATE)
