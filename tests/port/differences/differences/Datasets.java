package differences;

import static org.apache.spark.sql.functions.*;

import com.google.common.collect.AbstractIterator;
import com.google.common.io.CharStreams;
import java.io.Serializable;
import java.io.StringReader;
import java.util.*;
import org.apache.spark.api.java.function.*;
import org.apache.spark.sql.*;
import org.apache.spark.sql.api.java.*;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.*;
import scala.Tuple2;

/** Each method takes a frame with the ints n and m and the string s, of which m and s hold nulls. */
public class Datasets {
    public static Dataset<Row> skippedRows(Dataset<Row> df) {
        UserDefinedFunction size = udf((UDF1<String, Integer>) text -> text.length(), DataTypes.IntegerType);
        df.sparkSession().udf().register("isEven", (UDF1<Integer, Boolean>) number -> number % 2 == 0, DataTypes.BooleanType);
        return df.repartition(1).filter(col("m").isNull().or(callUDF("isEven", col("m"))))
                .withColumn("size", size.apply(col("s")))
                .withColumn("size", when(col("s").isNotNull(), col("size")).otherwise(-1));
    }

    public static Dataset<Row> unnamedColumns(Dataset<Row> df) {
        Column twice = udf((UDF1<Integer, Integer>) number -> number * 2, DataTypes.IntegerType).apply(col("n"));
        return df.select(twice, abs(twice), pow(col("n"), 3), pow(2, col("n")));
    }

    public static Dataset<Row> lateCapture(Dataset<Row> df) {
        Map<Integer, Map<String, Integer>> known = new HashMap<>();
        DataType counts = DataTypes.createMapType(DataTypes.StringType, DataTypes.IntegerType);
        Dataset<Row> looked = df.select(udf((UDF1<Integer, Map<String, Integer>>) known::get, counts).apply(col("n")).as("counts"));
        for (int i = 2; i < 4; i++) {
            known.put(i, new TreeMap<>(Map.of("i", i)));
        }
        return looked;
    }

    public static Dataset<Row> widths(Dataset<Row> df) {
        Row totals = df.agg(count("n"), max("n"), max("n").cast("float")).first();
        for (int i = 0; i < totals.size(); i++) {
            df = with(df, "total" + i, totals.get(i));
        }
        return with(with(df, "long", 7L), "short", (short) 7);
    }

    private static Dataset<Row> with(Dataset<Row> df, String name, Object value) {
        return df.withColumn(name, lit(value));
    }

    public static Dataset<Row> typeTexts(Dataset<Row> df) {
        StringBuilder all = new StringBuilder();
        Column nested = struct(array("n").as("list"), map(col("n"), col("m").cast(new DecimalType())).as("pairs"));
        for (Tuple2<String, String> column : df.select(nested.as("nested"), col("n").cast(LongType$.MODULE$)).dtypes()) {
            all.append(column._1()).append(column._2);
        }
        return df.limit(1).select(lit(all.toString()).as("types"));
    }

    public static Dataset<Row> beans(Dataset<Row> df) {
        Dataset<Item> items = df.select(col("n").as("unitCount"), col("s").as("label"), col("m").isNull().as("open"))
                .as(Encoders.bean(Item.class))
                .map((MapFunction<Item, Item>) item -> new Item(item.getLabel() + "!", item.getUnitCount() + 1), Encoders.bean(Item.class));
        return items.toDF().union(df.sparkSession().createDataFrame(List.of(new Item()), Item.class));
    }

    public static Dataset<Row> groups(Dataset<Row> df) {
        KeyValueGroupedDataset<Integer, Row> groups = df.groupByKey((MapFunction<Row, Integer>) row -> row.getInt(0) % 2, Encoders.INT());
        Dataset<String> sums = groups.mapGroups((MapGroupsFunction<Integer, Row, String>) (key, rows) -> {
            long sum = 0;
            while (rows.hasNext()) {
                sum += rows.next().getInt(0);
            }
            return key + ":" + sum;
        }, Encoders.STRING());
        return groups.count().crossJoin(sums);
    }

    public static Dataset<Row> partitions(Dataset<Row> df) {
        Dataset<Integer> numbers = df.coalesce(1).select("n").as(Encoders.INT());
        int largest = numbers.reduce((ReduceFunction<Integer>) Math::max);
        return numbers.mapPartitions((MapPartitionsFunction<Integer, Integer>) items -> new AbstractIterator<Integer>() {
            private int sum;

            @Override
            protected Integer computeNext() {
                if (!items.hasNext()) {
                    return endOfData();
                }
                sum += items.next() * largest;
                return sum;
            }
        }, Encoders.INT()).withColumn("parts", lit(numbers.rdd().getNumPartitions()));
    }

    public static Dataset<Row> parsedLines(Dataset<Row> df) {
        Dataset<String> lines = df.flatMap(
                (FlatMapFunction<Row, String>) row -> CharStreams.readLines(new StringReader(row.getInt(0) + ";a\r\n0;b")).iterator(),
                Encoders.STRING());
        return df.sparkSession().read().option("sep", ";").option("inferSchema", true).csv(lines);
    }

    public static Dataset<Row> pivots(Dataset<Row> df) {
        Column[] none = {};
        return df.orderBy(none).groupBy("m").pivot(col("n").mod(2)).count();
    }

    public static class Item implements Serializable {
        private String label;
        private int unitCount;
        private boolean open = true;

        public Item() {}

        public Item(String label, int unitCount) {
            this.label = label;
            this.unitCount = unitCount;
        }

        public String getLabel() { return label; }
        public void setLabel(String label) { this.label = label; }
        public int getUnitCount() { return unitCount; }
        public void setUnitCount(int unitCount) { this.unitCount = unitCount; }
        public boolean isOpen() { return open; }
        public void setOpen(boolean open) { this.open = open; }
    }
}
