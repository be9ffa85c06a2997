package com.acme.plant;

import static org.apache.spark.sql.functions.avg;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.to_date;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

public class Summary {
    @Compute
    public void daily(@Input(Datasets.READINGS) FoundryInput readings, @Output("/Acme/Derived/daily_readings") FoundryOutput daily) {
        Dataset<Row> all = readings.asDataFrame().readForRange(ReadRange.PROCESSED)
                .unionByName(readings.asDataFrame().readForRange(ReadRange.UNPROCESSED));
        daily.getDataFrameWriter(all.na().drop(3)
                        .groupBy(col("sensor_id"), to_date(col("taken_at")).as("day"))
                        .agg(min("celsius").as("low"), avg("celsius").as("mean"), max("celsius").as("high")))
                .write(WriteMode.SNAPSHOT);
    }
}
