package com.acme.shop;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Orders that have not shipped yet. */
public final class OpenOrders {

    @Compute
    @Output("/Acme/Derived/open_orders")
    public Dataset<Row> myComputeFunction(@Input(Datasets.ORDERS) Dataset<Row> df) {
        // Cancelled orders are closed too.
        df = df.filter(df.col("status").notEqual("SHIPPED").and(df.col("status").notEqual("CANCELLED")));
        df = df.withColumn("total", df.col("quantity").multiply(df.col("unit_price")));
        return df.select("order_id", "customer_id", "total");
    }
}
