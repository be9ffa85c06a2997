package com.acme.finance;

import static java.util.stream.Collectors.toList;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import com.acme.util.Datasets;
import com.google.common.collect.ImmutableList;
import com.palantir.transforms.lang.java.api.*;
import java.util.*;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.storage.StorageLevel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

@SuppressWarnings("checkstyle:MagicNumber")
public class AgeingReport {
    private final Logger logger = LoggerFactory.getLogger(getClass());

    private interface Cols {
        String CUSTOMER = "customer_id";
        String AMOUNT = "amount";
        String AGE = "age_days";
    }

    static class Options {
        private String asOf = "2024-07-01";
        private int bucketDays = 20;
        private int buckets;
        private final List<String> excluded = new ArrayList<>();

        Options() {
            this(3);
        }

        Options(int buckets) {
            if (buckets < 1) throw new ReportException("Need at least one bucket, got " + buckets);
            this.buckets = buckets;
        }

        Options excluding(String... statuses) {
            excluded.addAll(Arrays.asList(statuses));
            return this;
        }

        Options asOf(String asOf) {
            this.asOf = asOf;
            return this;
        }
    }

    static class ReportException extends RuntimeException {
        ReportException(String message) {
            super(message);
        }
    }

    @Compute
    @TransformProfiles({"EXECUTOR_MEMORY_MEDIUM", "NUM_EXECUTORS_4"})
    public void myComputeFunction(
            @Input(value = Datasets.ORDERS) FoundryInput myInput,
            @Output("/Acme/Derived/ageing") FoundryOutput myOutput,
            TransformContext context) {
        Options options = new Options().excluding("CANCELLED", "DRAFT");
        Object asOf = context.parameters().get("as_of");
        if (asOf != null) {
            options.asOf(asOf.toString());
        }

        Dataset<Row> open = myInput.asDataFrame().read()
                .filter(functions.not(col("status").isin(options.excluded.stream().toArray(String[]::new))))
                .withColumn(Cols.AMOUNT, col("quantity").cast(DataTypes.DoubleType).multiply(col("unit_price")))
                .withColumn(Cols.AGE, functions.datediff(functions.to_date(lit(options.asOf)), col("ordered_at")))
                .persist(StorageLevel.MEMORY_AND_DISK());
        try {
            long rows = open.count();
            logger.info(String.format("%d open orders (%s)", rows, rows == 0 ? "nothing to do" : "ok"));

            List<Column> sums = IntStream.range(0, options.buckets)
                    .mapToObj(i -> bucket(i * options.bucketDays, (i + 1) * options.bucketDays - 1))
                    .collect(toList());
            Column[] tail = sums.subList(1, sums.size()).toArray(new Column[sums.size() - 1]);
            Dataset<Row> report = open.groupBy(col(Cols.CUSTOMER)).agg(sums.get(0), tail);

            myOutput.getDataFrameWriter(withTotals(roundAll(report, 2))).write(WriteMode.SNAPSHOT);
        } finally {
            open.unpersist();
        }
    }

    private Column bucket(int from, int to) {
        final String name = "days_" + from + "_" + to;
        return functions.sum(functions.when(col(Cols.AGE).between(from, to), col(Cols.AMOUNT)).otherwise(0D)).as(name);
    }

    private static Dataset<Row> roundAll(Dataset<Row> df, int scale) {
        BiFunction<Dataset<Row>, String, Dataset<Row>> round =
                (frame, name) -> frame.withColumn(name, functions.bround(frame.col(name), scale));
        for (String name : measures(df)) {
            df = round.apply(df, name);
        }
        return df;
    }

    private static List<String> measures(Dataset<Row> df) {
        return Stream.of(df.schema().fields())
                .filter(f -> f.dataType() instanceof NumericType && !Cols.CUSTOMER.equals(f.name()))
                .map(StructField::name)
                .collect(ImmutableList.toImmutableList());
    }

    private static Dataset<Row> withTotals(Dataset<Row> df) {
        Column total = measures(df).stream().map(df::col).reduce(lit(0), Column::plus);
        Optional<String> oldest = measures(df).stream().max(Comparator.naturalOrder());
        return df.withColumn("total", total)
                .withColumn("overdue", col(oldest.orElseThrow(() -> new ReportException("no buckets"))).$greater(0));
    }
}
