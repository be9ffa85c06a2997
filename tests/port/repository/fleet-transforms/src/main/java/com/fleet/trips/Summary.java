package com.fleet.trips;

import static org.apache.spark.sql.functions.*;

import com.fleet.util.Days;
import com.palantir.transforms.lang.java.api.*;
import java.util.Arrays;
import org.apache.spark.sql.*;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.JavaConversions;
import scala.collection.Seq;

public final class Summary {
    private final Logger log = LoggerFactory.getLogger(Summary.class);

    @Compute
    @TransformProfiles({"EXECUTOR_MEMORY_MEDIUM"})
    @Output("/Fleet/clean")
    public Dataset<Row> clean(@Input("/Fleet/trips") Dataset<Row> trips) {
        log.info("Cleaning since {}", Days.endOfMonth(Days.OPENING));
        Seq<Column> kept = JavaConversions.asScalaBuffer(Arrays.asList(col("id"), col("depot"), col("driver"), col("km")));
        Column name = udf((UDF1<String, String>) driver -> driver.toUpperCase(), DataTypes.StringType).apply(col("driver"));
        return trips.select(kept).withColumn("driver", when(col("driver").isNotNull(), name).otherwise("nobody"));
    }
}
