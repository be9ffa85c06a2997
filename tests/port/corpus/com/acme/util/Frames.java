package com.acme.util;

import static org.apache.spark.sql.functions.col;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;

public class Frames {
    public static Seq<String> seq(String... names) {
        return JavaConverters.asScalaBuffer(Arrays.asList(names)).toList();
    }

    public static Seq<Column> seq(List<Column> columns) {
        return JavaConverters.asScalaIteratorConverter(columns.iterator()).asScala().toList();
    }

    public static Column[] cols(List<String> names) {
        return names.stream().map(functions::col).toArray(Column[]::new);
    }

    public static Dataset<Row> rename(Dataset<Row> df, Map<String, String> names) {
        for (Map.Entry<String, String> entry : names.entrySet()) {
            df = df.withColumnRenamed(entry.getKey(), entry.getValue());
        }
        return df;
    }

    public static Dataset<Row> prefix(Dataset<Row> df, String prefix, String... except) {
        List<String> keep = Arrays.asList(except);
        List<Column> selected = new ArrayList<>();
        for (String name : df.columns()) {
            selected.add(keep.contains(name) ? col(name) : col(name).as(prefix + "_" + name));
        }
        return df.select(selected.toArray(new Column[0]));
    }
}
