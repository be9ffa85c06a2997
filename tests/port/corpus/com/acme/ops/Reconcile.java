package com.acme.ops;

import static org.apache.spark.sql.functions.*;

import com.acme.util.Datasets;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.palantir.transforms.lang.java.api.*;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.stream.Collectors;
import org.apache.spark.sql.*;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.types.*;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.JavaConverters;

/** Lines up the latest order of each customer with the customer record, and lists what is missing on either side. */
public final class Reconcile {
    private static final Logger log = LoggerFactory.getLogger(Reconcile.class.getName());
    private static final ImmutableList<String> KEYS = ImmutableList.of("customer_id");
    private static final Column IS_OPEN = col("status").isNull().or(col("status").$eq$bang$eq("SHIPPED"));
    private static final WindowSpec LATEST = Window.partitionBy(col("customer_id")).orderBy(desc("ordered_at"));

    @Compute
    public void compute(
            @Input(Datasets.ORDERS) FoundryInput ordersInput,
            @Input(Datasets.CUSTOMERS) FoundryInput customersInput,
            @Output("/Acme/Derived/reconciled") FoundryOutput matched,
            @Output("/Acme/Derived/reconcile_stats") FoundryOutput stats,
            TransformContext ctx) {
        long start = System.currentTimeMillis();
        var ordersHandle = ordersInput.asDataFrame();
        Dataset<Row> orders = ordersHandle.read().filter(IS_OPEN)
                .withColumn("rn", row_number().over(LATEST)).where("rn = 1").drop("rn").cache();
        Dataset<Row> customers = customersInput.asDataFrame().read();
        if (orders.isEmpty() || customers.takeAsList(1).isEmpty()) {
            log.warn("Nothing to reconcile: " + ordersHandle.modificationType() + ", " + Arrays.toString(orders.columns()));
        }

        Dataset<Row> both = orders.join(customers, JavaConverters.asScalaIteratorConverter(KEYS.iterator()).asScala().toSeq(), "inner");
        Dataset<Row> orphans = orders.join(customers, orders.col("customer_id").eqNullSafe(customers.col("customer_id")), "left_anti");
        matched.getDataFrameWriter(unionAligned(both, orphans)).write(WriteMode.SNAPSHOT);

        Row summary = both.agg(sum("quantity").as("units"), avg(col("unit_price")).as("price"), max("last_name")).head();
        Long units = summary.getAs("units");
        double price = summary.isNullAt(1) ? Double.NaN : summary.<Double>getAs("price");
        Map<String, Long> byStatus = new TreeMap<>();
        for (Row row : orders.na().fill("UNKNOWN").groupBy("status").count().collectAsList()) {
            byStatus.put(row.getString(0), (Long) row.get(1));
        }
        List<Row> rows = byStatus.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(e -> RowFactory.create(e.getKey(), e.getValue(), units == null ? 0.0 : 100.0 * e.getValue() / units))
                .collect(Collectors.toList());
        StructType schema = StructType.fromDDL("status string, orders bigint, share double");
        Dataset<Row> result = ctx.sparkSession().createDataFrame(rows, schema)
                .withColumn("price", lit(price))
                .withColumn("period", lit(LocalDate.of(2024, 6, 1).format(DateTimeFormatter.ofPattern("yyyyMMdd"))))
                .withColumn("top", lit(String.valueOf(summary.get(2))));
        stats.getDataFrameWriter(result.coalesce(1)).write();
        log.info("Took {} ms", System.currentTimeMillis() - start);
    }

    /** Like unionByName, with nulls for the columns that one side lacks. */
    private static Dataset<Row> unionAligned(Dataset<Row> left, Dataset<Row> right) {
        Set<String> all = new LinkedHashSet<>();
        Collections.addAll(all, left.columns());
        all.addAll(Arrays.asList(right.columns()));
        return align(left, all, right.schema()).union(align(right, all, left.schema()));
    }

    private static Dataset<Row> align(Dataset<Row> df, Set<String> wanted, StructType other) {
        Set<String> present = Sets.newHashSet(df.columns());
        for (String name : Sets.difference(wanted, present)) {
            df = df.withColumn(name, lit(null).cast(other.apply(name).dataType()));
        }
        List<String> names = new ArrayList<>(wanted);
        return df.select(names.get(0), names.subList(1, names.size()).toArray(new String[0]));
    }
}
