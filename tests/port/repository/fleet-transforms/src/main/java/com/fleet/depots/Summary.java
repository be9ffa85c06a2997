package com.fleet.depots;

import static org.apache.spark.sql.functions.*;

import com.fleet.util.Days;
import com.palantir.transforms.lang.java.api.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.spark.sql.*;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.JavaConverters;

public final class Summary {
    @Compute
    @Output("/Fleet/depots")
    public Dataset<Row> run(@Input("/Fleet/trips") Dataset<Row> trips) throws IOException {
        Map<String, String> names = names();
        trips.sparkSession().udf().register("depotName", (UDF1<String, String>) code -> names.getOrDefault(code, "?"), DataTypes.StringType);
        trips.sparkSession().udf().register("monthEnd", (UDF1<java.sql.Date, String>) Days::endOfMonth, DataTypes.StringType);
        Dataset<Row> longest = trips.groupBy("depot").agg(max("km").as("km"));
        return trips.join(longest, JavaConverters.asScalaBufferConverter(Arrays.asList("depot", "km")).asScala().toSeq())
                .select(callUDF("depotName", col("depot")).as("depot"), callUDF("monthEnd", col("day").cast("date")));
    }

    static Map<String, String> names() throws IOException {
        Map<String, String> names = new HashMap<>();
        InputStream file = Summary.class.getClassLoader().getResourceAsStream("depots.txt");
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(file, StandardCharsets.UTF_8))) {
            reader.lines().map(line -> line.split("=")).forEach(parts -> names.put(parts[0], parts[1]));
        }
        return names;
    }
}
