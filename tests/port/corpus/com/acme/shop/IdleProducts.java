package com.acme.shop;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import java.util.List;
import org.apache.spark.sql.*;

public final class IdleProducts {
    @Compute
    @Output("/Acme/Derived/idle_products")
    public Dataset<Row> find(@Input(Datasets.PRODUCTS) Dataset<Row> products, @Input(Datasets.ORDERS) Dataset<Row> orders) {
        List<String> rushed = orders.where("status = 'RUSH'").select("product_code").distinct().as(Encoders.STRING()).collectAsList();
        Dataset<Row> never = products.select("product_code").except(orders.select("product_code"));
        Dataset<Row> slow = products
                .filter(products.col("product_code").isInCollection(rushed).unary_$bang())
                .select("product_code");
        return never.withColumn("why", functions.lit("never ordered"))
                .union(slow.withColumn("why", functions.lit("not among " + rushed.size() + " rushed")))
                .dropDuplicates("product_code", "why");
    }
}
