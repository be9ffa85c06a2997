package com.fleet.manual;

import static org.apache.spark.sql.functions.*;

import com.palantir.transforms.lang.java.api.Compute;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

public final class Totals {
    @Compute
    public Dataset<Row> run(Dataset<Row> in) {
        // A driver's name is no number, which only ANSI mode minds.
        return in.agg(sum("km").as("km"), count(col("driver").cast("int")).as("numbered"));
    }
}
