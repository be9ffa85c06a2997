package com.acme.plant;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.*;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

public final class RollingAverage {
    @Compute
    @Output("/Acme/Derived/rolling")
    public Dataset<Row> roll(@Input(Datasets.READINGS) Dataset<Row> df) {
        WindowSpec w = Window.partitionBy(df.col("sensor_id")).orderBy(df.col("taken_at").asc());
        for (int n : new int[] {2, 3}) {
            df = df.withColumn("avg_" + n, functions.avg("celsius").over(w.rowsBetween(-(n - 1), Window.currentRow())));
        }
        df = df.withColumn("filled", functions.last("celsius", true).over(w.rowsBetween(Window.unboundedPreceding(), 0)));
        df = df.withColumn("delta", df.col("celsius").$minus(functions.lag("celsius", 1, 0.0).over(w)));
        df = df.withColumn("fahrenheit", df.col("celsius").multiply(9).$div(5).$plus(32));
        return df.withColumn("odd", df.col("raw_value").mod(2).notEqual(0)).drop(df.col("payload"));
    }
}
