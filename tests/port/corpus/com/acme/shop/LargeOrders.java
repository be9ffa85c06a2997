package com.acme.shop;

import static org.apache.spark.sql.functions.*;

import com.acme.util.Datasets;
import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.*;

public class LargeOrders {
    private static final double THRESHOLD = 50;

    @Compute
    @MaxAllowedDuration("PT2H")
    public void compute(
            @Input(Datasets.ORDERS) FoundryInput orders,
            @Output(Datasets.OUT + "large_orders") FoundryOutput output) {
        ReadRange range = Incremental.rangeFor(orders);
        Dataset<Row> large = orders.asDataFrame().readForRange(range)
                // refunds have a negative quantity
                .where(col("quantity").$greater(0))
                .withColumn("total", col("quantity").$times(col("unit_price")))
                .where(col("total").geq(THRESHOLD).or(col("status").equalTo("RUSH").and(col("quantity").gt(1)))) // rush counts
                .withColumn("threshold", lit(THRESHOLD))
                .withColumn("cents", col("quantity").multiply(100L));
        output.getDataFrameWriter(large).write(Incremental.modeFor(range));
    }
}
