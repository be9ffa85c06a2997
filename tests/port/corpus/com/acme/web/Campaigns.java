package com.acme.web;

import com.acme.util.Datasets;
import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.*;
import java.util.*;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

public final class Campaigns {
    private static final UDF1<String, Map<String, String>> QUERY = url -> {
        Map<String, String> parameters = new HashMap<>();
        if (StringUtils.isBlank(url) || url.indexOf('?') < 0) {
            return parameters;
        }
        for (String pair : url.substring(url.indexOf('?') + 1).split("&")) {
            String[] parts = pair.split("=", 2);
            parameters.putIfAbsent(parts[0], parts.length > 1 ? parts[1] : "");
        }
        return parameters;
    };

    private static Integer page(String text) {
        try {
            return Integer.parseInt(Optional.ofNullable(text).map(String::trim).orElse("1"));
        } catch (NumberFormatException e) {
            return null;
        }
    }

    @Compute
    public void attribute(@Input(Datasets.CLICKS) FoundryInput clicks, @Output("/Acme/Derived/campaigns") FoundryOutput campaigns) {
        ReadRange range = Incremental.rangeFor(clicks);
        Dataset<Row> df = clicks.asDataFrame().readForRange(range);
        df = df.withColumn("query",
                functions.udf(QUERY, DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType)).apply(df.col("url")));
        df = df.select(
                df.col("user_id"),
                functions.element_at(df.col("query"), "utm").as("campaign"),
                functions.udf((String text) -> page(text), DataTypes.IntegerType).apply(df.col("query").apply("page")).as("page"));
        campaigns.getDataFrameWriter(df).write(Incremental.modeFor(range));
    }
}
