package com.acme.shop;

import static com.acme.util.Frames.seq;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;

import com.acme.util.Datasets;
import com.acme.util.Frames;
import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

public final class EnrichedOrders {
    @Compute
    public void enrich(
            @Input(Datasets.ORDERS) FoundryInput orders,
            @Input(Datasets.PRODUCTS) FoundryInput products,
            @Output("/Acme/Derived/enriched_orders") FoundryOutput enriched) {
        // New orders can be joined on their own only while the catalogue stands still.
        boolean incremental = Incremental.onlyGrew(orders)
                && products.asDataFrame().modificationType() == DataFrameModificationType.UNCHANGED;

        Dataset<Row> left = incremental
                ? orders.asDataFrame().readForRange(ReadRange.UNPROCESSED)
                : orders.asDataFrame().read();
        Dataset<Row> right = Frames.prefix(products.asDataFrame().read(), "product", "product_code");

        Dataset<Row> joined = left.join(broadcast(right), seq("product_code"), "left_outer");
        joined = joined.withColumn("product_category", coalesce(joined.col("product_category"), lit("n/a")));

        if (incremental) {
            enriched.getDataFrameWriter(joined).write(WriteMode.UPDATE);
        } else {
            enriched.getDataFrameWriter(joined).write();
        }
    }
}
