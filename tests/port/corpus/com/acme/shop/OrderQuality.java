package com.acme.shop;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.when;

import com.acme.util.Datasets;
import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.TransformContext;
import com.palantir.transforms.lang.java.api.WriteMode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One row for each data quality rule, with how often it is broken. */
public final class OrderQuality {
    private static final Logger LOGGER = LoggerFactory.getLogger(OrderQuality.class);

    private static final Set<String> REQUIRED = ImmutableSet.of("order_id", "customer_id", "status");

    private static final StructType REPORT = new StructType(new StructField[] {
        new StructField("rule", DataTypes.StringType, false, Metadata.empty()),
        new StructField("severity", DataTypes.StringType, false, Metadata.empty()),
        new StructField("failures", DataTypes.LongType, false, Metadata.empty()),
        new StructField("percent", DataTypes.LongType, true, Metadata.empty()), // rounded down
        new StructField("message", DataTypes.StringType, true, Metadata.empty())
    });

    private enum Severity { WARN, ERROR }

    private interface Rule {
        String name();

        Column broken();

        default Severity severity() {
            return Severity.WARN;
        }
    }

    private abstract static class ColumnRule implements Rule {
        protected final String column;

        ColumnRule(String column) {
            this.column = column;
        }

        @Override
        public String name() {
            return column + ":" + kind();
        }

        protected abstract String kind();
    }

    private static final class NotNull extends ColumnRule {
        NotNull(String column) {
            super(column);
        }

        @Override
        protected String kind() {
            return "not_null";
        }

        @Override
        public Column broken() {
            return col(column).isNull();
        }

        @Override
        public Severity severity() {
            return Severity.ERROR;
        }
    }

    private record Check(String name, Column broken) implements Rule {}

    @Compute
    public void report(
            @Input(Datasets.ORDERS) FoundryInput orders,
            @Output("/Acme/Derived/order_quality") FoundryOutput report,
            TransformContext context) {
        SparkSession spark = context.sparkSession();
        Dataset<Row> df = orders.asDataFrame().read();
        requireColumns(df);

        List<Rule> rules = rules();
        Column[] counters = new Column[rules.size()];
        for (int i = 0; i < rules.size(); i++) {
            counters[i] = sum(when(rules.get(i).broken(), 1).otherwise(0)).alias("rule_" + i);
        }
        Row counts = df.agg(count(lit(1)).alias("total"), counters).first();
        long total = counts.getLong(0);

        List<Row> rows = Lists.newArrayList();
        int index = 0;
        for (Rule rule : rules) {
            index++;
            long failures = counts.isNullAt(index) ? 0 : counts.getLong(index);
            rows.add(describe(rule, failures, total));
        }
        report.getDataFrameWriter(spark.createDataFrame(rows, REPORT)).write(WriteMode.SNAPSHOT);
    }

    private static void requireColumns(Dataset<Row> df) {
        Set<String> present = new HashSet<>(Arrays.asList(df.columns()));
        List<String> missing = REQUIRED.stream().filter(name -> !present.contains(name)).collect(Collectors.toList());
        Preconditions.checkState(missing.isEmpty(), "Missing columns: %s", String.join(", ", missing));
    }

    private static List<Rule> rules() {
        List<Rule> rules = Lists.newArrayList();
        REQUIRED.forEach(name -> rules.add(new NotNull(name)));
        rules.add(new Check("positive_quantity", col("quantity").leq(0)));
        rules.add(new Check("short_note", length(col("note")).gt(12)));
        return rules;
    }

    private static Row describe(Rule rule, long failures, long total) {
        if (total == 0) {
            return RowFactory.create(rule.name(), rule.severity().name(), 0L, null, "no rows");
        }
        double share = (double) failures / total;
        String message = String.format("%d of %d rows (%.1f%%)", failures, total, share * 100);
        if (failures > 0 && rule.severity() == Severity.ERROR) {
            LOGGER.debug("Rule {} failed: {}", rule.name(), message);
            message += "!";
        }
        return RowFactory.create(rule.name(), rule.severity().toString(), failures, failures * 100 / total, message);
    }
}
