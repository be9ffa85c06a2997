package com.acme.shop;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

public final class StatusPivot {
    private static final List<Object> STATUSES = Arrays.asList("NEW", "RUSH", "SHIPPED");

    @Compute
    @Output("/Acme/Derived/status_pivot")
    public Dataset<Row> pivot(@Input(Datasets.ORDERS) Dataset<Row> orders) {
        return orders
                .withColumn("month", functions.date_format(functions.col("ordered_at"), "yyyy-MM"))
                .groupBy(functions.col("month"))
                .pivot("status", STATUSES)
                .agg(functions.sum("quantity"))
                .na().fill(0L, new String[] {"NEW", "RUSH"});
    }
}
