package com.acme.shop;

import com.acme.util.Datasets;
import com.google.common.collect.ImmutableMap;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

public class Summary {
    @Compute
    @Output("/Acme/Derived/product_summary")
    public Dataset<Row> summarise(@Input(Datasets.ORDERS) Dataset<Row> orders) {
        Dataset<Row> totals = orders.groupBy("product_code").agg(ImmutableMap.of("quantity", "sum", "unit_price", "max"));
        return totals.toDF("product_code", "units", "top_price");
    }
}
