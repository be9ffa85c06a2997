package com.acme.web;

import com.acme.util.Datasets;
import com.palantir.foundry.spark.api.DatasetFormatSettings;
import com.palantir.transforms.lang.java.api.*;
import java.util.*;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.*;
import org.apache.spark.sql.expressions.Window;

import static com.palantir.transforms.lang.java.api.DataFrameModificationType.APPENDED;
import static com.palantir.transforms.lang.java.api.DataFrameModificationType.UNCHANGED;

public class FunnelSteps {
    private enum Step {
        HOME("^/home"), CART("^/cart"), OTHER(".*");

        final String regex;

        Step(String regex) { this.regex = regex; }

        @Override
        public String toString() { return name().charAt(0) + name().substring(1).toLowerCase(); }
    }

    private static final List<UnaryOperator<Dataset<Row>>> CLEANUPS = Arrays.asList(
            df -> df.where(df.col("url").isNotNull()),          // beacons have none
            df -> df.withColumn("url", functions.lower(df.col("url"))),
            Dataset::distinct);

    @Compute
    public void run(@Input(Datasets.CLICKS) FoundryInput input, @Output("/Acme/Derived/funnel") FoundryOutput output) {
        final boolean grew = EnumSet.of(APPENDED, UNCHANGED).contains(input.asDataFrame().modificationType());
        Dataset<Row> clicks = input.asDataFrame().readForRange(grew ? ReadRange.UNPROCESSED : ReadRange.ENTIRE_VIEW);
        for (UnaryOperator<Dataset<Row>> cleanup : CLEANUPS) clicks = cleanup.apply(clicks);

        final Dataset<Row> clean = clicks;
        List<Dataset<Row>> parts = new ArrayList<>();
        for (Step step : Step.values()) {
            parts.add(clean.filter(new Column("url").rlike(step.regex)).withColumn("step", functions.lit("" + step)));
        }
        Iterator<Dataset<Row>> it = parts.iterator();
        Dataset<Row> all = it.next();
        while (it.hasNext()) {
            all = all.unionByName(it.next(), true);
        }

        Map<String, Column> extras = Arrays.stream(new String[] {"url", "user_agent"})
                .collect(Collectors.toMap(name -> name + "_length", name -> functions.length(functions.col(name)), (a, b) -> a, LinkedHashMap::new));
        for (var extra : extras.entrySet()) all = all.withColumn(extra.getKey(), extra.getValue());
        all = all.withColumn("n", org.apache.spark.sql.functions.count(functions.lit(1)).over(Window.partitionBy("step")));

        output.getDataFrameWriter(all.repartition(1).sortWithinPartitions(functions.desc("clicked_at")))
                .setFormatSettings(DatasetFormatSettings.builder().format("json").build())
                .write(grew ? WriteMode.UPDATE : WriteMode.SNAPSHOT);
    }
}
