package com.acme.web;

import static org.apache.spark.sql.functions.*;

import com.acme.util.Datasets;
import com.acme.util.Frames;
import com.palantir.transforms.lang.java.api.*;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

public final class Sessions {
    private static final long GAP_SECONDS = TimeUnit.MINUTES.toSeconds(30);
    private static final List<String> KEYS = List.of("user_id", "session");

    @Compute
    @Output("/Acme/Derived/sessions")
    public Dataset<Row> sessions(@Input(Datasets.CLICKS) Dataset<Row> clicks) {
        return clicks.transform(Sessions::number).transform(df -> summarise(df));
    }

    private static Dataset<Row> number(Dataset<Row> clicks) {
        WindowSpec byUser = Window.partitionBy("user_id").orderBy("clicked_at");
        Column seconds = unix_timestamp(col("clicked_at"));
        Column gap = seconds.minus(lag(seconds, 1).over(byUser));
        return clicks
                .withColumn("starts", gap.isNull().or(gap.gt(GAP_SECONDS)).cast("int"))
                .withColumn("session", sum("starts").over(byUser));
    }

    private static Dataset<Row> summarise(Dataset<Row> clicks) {
        return clicks.groupBy(Frames.cols(KEYS)).agg(
                count("*").as("clicks"),
                concat_ws(" > ", sort_array(collect_set("url"))).as("pages"),
                sum(when(col("bytes").isNull(), 0L).otherwise(col("bytes"))).as("bytes"));
    }
}
