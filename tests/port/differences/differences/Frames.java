package differences;

import static org.apache.spark.sql.functions.*;

import com.google.common.collect.ImmutableMap;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.*;
import org.apache.spark.sql.types.*;
import scala.collection.JavaConverters;

/** Each public method turns a frame with the columns n, m and s into another. */
public final class Frames {
    private static final Map<String, String> TOTALS = ImmutableMap.of("s", "max", "n", "mean", "m", "sum");

    public static Dataset<Row> precedence(Dataset<Row> df) {
        return df.select(col("n").plus(1).multiply(2).as("a"), col("n").minus(col("m").minus(1)).as("b"),
                col("n").gt(1).or(col("m").gt(1)).and(col("s").isNotNull()).as("c"),
                col("n").gt(1).equalTo(col("m").gt(1)).as("d"), not(col("n").lt(2)).as("e"));
    }

    public static Dataset<Row> identity(Dataset<Row> df) {
        Column first = col("n");
        Column second = col("n");
        return df.select(lit(first == second).as("same"));
    }

    public static Dataset<Row> longLiterals(Dataset<Row> df) {
        return df.select(lit(1L).as("a"), when(col("n").gt(1), 0L).as("b"), col("n").plus(1L).as("c"), lit(0.1f).as("d"));
    }

    public static Dataset<Row> dropSubset(Dataset<Row> df) {
        return df.na().drop(1, new String[] {"m", "s"});
    }

    public static Dataset<Row> dropHow(Dataset<Row> df) {
        return df.na().drop("any", new String[] {"n", "m"});
    }

    public static Dataset<Row> substr(Dataset<Row> df) {
        String name = "sum";
        return df.select(col(name.substring(0, 1)).substr(2, 2).as("part"));
    }

    public static Dataset<Row> joinOnSeq(Dataset<Row> df) {
        List<String> keys = Arrays.asList("n", "m");
        return df.join(df.withColumnRenamed("s", "t"), JavaConverters.asScalaBuffer(keys).toList(), "left");
    }

    public static Dataset<Row> seqAndVarargs(Dataset<Row> df) {
        String[] rest = {"m", "s"};
        return df.dropDuplicates("n", "m").select("n", rest).drop(new String[] {"s"});
    }

    public static Dataset<Row> except(Dataset<Row> df) {
        return df.select("n").except(df.select("m"));
    }

    public static Dataset<Row> aggregationOrder(Dataset<Row> df) {
        return df.agg(TOTALS).toDF("first", "second", "third");
    }

    public static Dataset<Row> schemasAreValues(Dataset<Row> df) {
        StructType base = new StructType().add("a", DataTypes.IntegerType);
        StructType wider = base.add("b", "long");
        return df.select(lit(base.size()).as("base"), lit(wider.size()).as("wider"));
    }

    public static Dataset<Row> typedValues(Dataset<Row> df) {
        List<String> texts = df.select("n").orderBy("n").as(Encoders.STRING()).collectAsList();
        return df.select(lit(String.join("+", texts)).as("joined"));
    }

    public static Dataset<Row> unnamedLiterals(Dataset<Row> df) {
        return df.agg(sum(lit(1L)), max(col("n").multiply(-2L)), min(lit(0.1f)), max(lit((short) 3)));
    }

    public static Dataset<Row> arrayFunctionsInALoop(Dataset<Row> df) {
        for (int step : new int[] {10, 20}) {
            df = df.withColumn("plus" + step, transform(array("n", "m"), x -> x.plus(step)));
        }
        return df;
    }

    public static Dataset<Row> varargsAsArray(Dataset<Row> df) {
        return withKeys(df, "n", "m");
    }

    private static Dataset<Row> withKeys(Dataset<Row> df, String... keys) {
        return df.join(df.select("n", "m"), keys).withColumn("keys", lit(Arrays.toString(keys)));
    }

    public static Dataset<Row> typeNames(Dataset<Row> df) {
        return df.select(lit(DataTypes.createDecimalType(5, 2).typeName() + DataTypes.LongType.typeName()).as("name"));
    }

    public static Dataset<Row> statistics(Dataset<Row> df) {
        double median = df.stat().approxQuantile("n", new double[] {0.5}, 0)[0];
        return df.select(lit(median + " " + df.stat().corr("n", "m") + " " + df.stat().cov("n", "m")).as("figures"));
    }
}
