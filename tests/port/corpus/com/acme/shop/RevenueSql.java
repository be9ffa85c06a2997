package com.acme.shop;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

public final class RevenueSql {
    private static final String QUERY = """
            SELECT product_code,
                   round(sum(quantity * unit_price), 2) AS revenue
            FROM %s
            WHERE status IN (%s) AND product_code RLIKE '^\\\\w+'
            GROUP BY product_code
            """;

    @Compute
    @Output("/Acme/Derived/revenue")
    public Dataset<Row> run(TransformContext ctx, @Input(Datasets.ORDERS) Dataset<Row> orders) {
        String view = (String) ctx.parameters().getOrDefault("view", "orders_view");
        orders.createOrReplaceTempView(view);
        String statuses = List.of("NEW", "SHIPPED").stream().map(s -> "'" + s + "'").collect(Collectors.joining(", "));
        return ctx.sparkSession().sql(String.format(QUERY, view, statuses));
    }
}
