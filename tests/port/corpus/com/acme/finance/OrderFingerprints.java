package com.acme.finance;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.JavaConverters;
import scala.collection.Seq;

import static org.apache.spark.sql.functions.*;

public final class OrderFingerprints {
    private static final Map<String, Double> DISCOUNTS;
    private static final Timestamp CUTOVER = Timestamp.valueOf("2024-05-15 00:00:00");

    static {
        Map<String, Double> discounts = new HashMap<>();
        discounts.put("RUSH", -0.15);
        discounts.put("SHIPPED", 0.025);
        DISCOUNTS = Collections.unmodifiableMap(discounts);
    }

    private static final UDF3<Integer, Double, String, BigDecimal> NET = (quantity, price, status) -> {
        double discount = DISCOUNTS.getOrDefault(status, 0d);
        return BigDecimal.valueOf(price).multiply(new BigDecimal(quantity))
                .multiply(BigDecimal.valueOf(1 - discount))
                .setScale(2, RoundingMode.HALF_EVEN);
    };

    @Compute
    @Output("/Acme/Derived/order_fingerprints")
    public Dataset<Row> compute(@Input(Datasets.ORDERS) Dataset<Row> orders) {
        UserDefinedFunction checkDigit = udf((UDF1<Long, Integer>) OrderFingerprints::luhn, DataTypes.IntegerType);
        UserDefinedFunction basket = udf((UDF1<Seq<String>, String>) codes -> {
            List<String> sorted = new ArrayList<>(JavaConverters.seqAsJavaList(codes));
            Collections.sort(sorted);
            return sorted.size() > 1 ? String.join("+", sorted) : "single";
        }, DataTypes.StringType);

        Column[] everything = Arrays.stream(orders.columns())
                .filter(c -> !c.equalsIgnoreCase("NOTE"))
                .map(c -> coalesce(col(c).cast("string"), lit("\u2400")))
                .toArray(size -> new Column[size]);

        return orders
                .withColumn("fingerprint", sha2(concat_ws("||", everything), 256))
                .withColumn("check_digit", checkDigit.apply(col("order_id").plus(7992739871L)))
                .withColumn("net", udf(NET, DataTypes.createDecimalType(18, 2)).apply(col("quantity"), col("unit_price"), col("status")))
                .withColumn("basket", basket.apply(collect_list("product_code").over(Window.partitionBy("customer_id"))))
                .withColumn("legacy", col("ordered_at").lt(CUTOVER))
                .withColumn("parts", transform(split(col("product_code"), "-"), part -> lower(part)))
                .withColumn("meta", map(lit("status"), col("status")))
                .selectExpr("*", "row_number() over (order by order_id desc) as recency");
    }

    private static int luhn(long number) {
        int sum = 0;
        boolean twice = true;
        for (long rest = number; rest > 0; rest /= 10, twice = !twice) {
            int digit = (int) (rest % 10);
            if (twice && (digit *= 2) > 9) digit -= 9;
            sum += digit;
        }
        return (10 - sum % 10) % 10;
    }
}
