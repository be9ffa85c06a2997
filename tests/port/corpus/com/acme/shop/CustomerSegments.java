package com.acme.shop;

import static org.apache.spark.sql.functions.*;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import java.sql.Date;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.types.DataTypes;

/*
 * Recency, frequency and money scores for each customer.
 * Marketing signs off on any change to the bands below.
 */
public class CustomerSegments {

    private static final LocalDate AS_OF = LocalDate.of(2024, 6, 30);
    private static final int[] RECENCY_DAYS = {30, 90, 180};
    private static final int WEEKS = 52;
    private static final int DAYS = WEEKS * 7;

    /** From best to worst: the first tier that a score reaches wins. */
    enum Tier {
        GOLD("Gold", 8),
        SILVER("Silver", 5),
        // Everyone else who has ordered at all
        BRONZE("Bronze", 1);

        private final String label;
        private final int minScore;

        Tier(String label, int minScore) {
            this.label = label;
            this.minScore = minScore;
        }

        public String getLabel() {
            return label;
        }

        Column reachedBy(Column score) {
            return score.geq(minScore);
        }
    }

    private static final class Band {
        final double from;
        final double to;
        final int points;

        Band(double from, double to, int points) {
            this.from = from;
            this.to = to;
            this.points = points;
        }

        String describe() {
            return from + " to " + to;
        }
    }

    private static final List<Band> MONEY_BANDS = new ArrayList<>();

    static {
        double lower = 0;
        for (int points = 1; points <= 3; points++) {
            double upper = Math.pow(10, points);
            MONEY_BANDS.add(new Band(lower, upper, points));
            lower = upper;
        }
    }

    @Compute
    @Output("/Acme/Derived/customer_segments")
    public Dataset<Row> segment(
            @Input(Datasets.ORDERS) Dataset<Row> orders,
            @Input(Datasets.CUSTOMERS) Dataset<Row> customers) {
        Dataset<Row> activity = activity(orders);

        Map<String, Column> scores = new LinkedHashMap<>();
        scores.put("r", recencyScore(col("days_since")));
        scores.put("f", least(col("orders"), lit(3L)));
        scores.put("m", moneyScore(col("spent")));

        Column total = lit(0);
        for (String key : scores.keySet()) {
            activity = activity.withColumn(key + "_score", scores.get(key));
            total = total.plus(col(key + "_score"));
        }
        activity = activity.withColumn("score", total).withColumn("band", bandName(col("spent")));

        WindowSpec byCountry = Window.partitionBy("country").orderBy(col("score").desc_nulls_last(), col("c.customer_id"));
        return customers.as("c")
                .join(activity.as("a"), col("c.customer_id").equalTo(col("a.customer_id")), "left")
                .select(
                        col("c.customer_id"),
                        col("band"),
                        tier(col("score")).alias("tier"),
                        // whole years, rounded down
                        floor(months_between(lit(Date.valueOf(AS_OF)), col("birth_date")).divide(12))
                                .cast(DataTypes.IntegerType).alias("age"),
                        dense_rank().over(byCountry).alias("rank_in_country"));
    }

    private Dataset<Row> activity(Dataset<Row> orders) {
        String since = AS_OF.minusDays(DAYS).toString();
        return orders
                .filter("status <> 'CANCELLED' AND ordered_at >= '" + since + "'")
                .groupBy("customer_id")
                .agg(
                        countDistinct("order_id").as("orders"),
                        round(sum(col("quantity").multiply(col("unit_price"))), 2).as("spent"),
                        datediff(lit(AS_OF.toString()), max("ordered_at")).as("days_since"));
    }

    private Column recencyScore(Column days) {
        Column score = lit(0);
        for (int i = RECENCY_DAYS.length - 1; i >= 0; i--) {
            score = when(days.leq(RECENCY_DAYS[i]), RECENCY_DAYS.length - i).otherwise(score);
        }
        return score;
    }

    private Column moneyScore(Column spent) {
        Column score = null;
        for (Band band : MONEY_BANDS) {
            Column inside = spent.geq(band.from).and(spent.lt(band.to));
            score = score == null ? when(inside, band.points) : score.when(inside, band.points);
        }
        return score.otherwise(0);
    }

    private Column bandName(Column spent) {
        return coalesce(MONEY_BANDS.stream()
                .map(band -> when(spent.lt(band.to), band.describe()))
                .toArray(Column[]::new));
    }

    private Column tier(Column score) {
        Column tier = lit("None");
        Tier[] tiers = Tier.values();
        int i = tiers.length;
        while (i > 0) {
            i -= 1;
            tier = when(tiers[i].reachedBy(score), tiers[i].getLabel() + "/" + tiers[i].name()).otherwise(tier);
        }
        return tier;
    }
}
