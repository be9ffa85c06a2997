package com.acme.ops;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import java.sql.Date;
import java.time.*;
import java.time.temporal.ChronoUnit;
import java.util.*;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.*;
import org.apache.spark.sql.api.java.*;
import org.apache.spark.sql.types.*;

import static org.apache.spark.sql.functions.*;

public class Geo {
    static UDF1<Date, String> weekday = d -> d == null ? null : d.toLocalDate().getDayOfWeek() == DayOfWeek.SUNDAY ? "sunday" : "weekday";
    static UDF1<Date, Integer> age = d -> d == null ? -1 : (int) ChronoUnit.YEARS.between(d.toLocalDate(), LocalDate.of(2024, 2, 28));
    static UDF2<String, String, Row> initials = (first, last) -> {
        String a = StringUtils.isEmpty(first) ? "?" : first.trim().substring(0, 1), b = Objects.toString(last, "?").substring(0, 1);
        return RowFactory.create((a + b).toUpperCase(), StringUtils.leftPad(a, 3, '*'), a.compareTo(b) < 0);
    };

    @Compute
    @Output("/Acme/Derived/customer_profile")
    public Dataset<Row> run(@Input(Datasets.CUSTOMERS) Dataset<Row> df) {
        SparkSession spark = df.sparkSession();
        spark.udf().register("weekday_of", weekday, DataTypes.StringType);
        spark.sqlContext().udf().register("age_of", age, DataTypes.IntegerType);
        StructType result = new StructType().add("both", "string", true, "initials").add("padded", DataTypes.StringType).add("ordered", "boolean");
        Map<String, String> regions = new HashMap<String, String>() {{
            put("US", "Americas");
            put("DE", "Europe");
        }};
        return df.withColumn("day", expr("weekday_of(birth_date)"))
                .withColumn("age", callUDF("age_of", df.col("birth_date")))
                .withColumn("i", udf(initials, result).apply(df.col("first_name"), df.col("last_name")))
                .withColumn("region", col("country"))
                .na().replace("region", regions)
                .select("customer_id", "day", "age", "region", "i.*");
    }
}
