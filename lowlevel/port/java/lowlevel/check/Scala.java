package lowlevel.check;

import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.api.java.function.ForeachFunction;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.api.java.function.ReduceFunction;

/** What a check wraps around arguments that were written for an older Scala. */
public final class Scala {
    private Scala() {}

    /** Since Scala 2.13, Spark's varargs take only an immutable sequence. */
    public static <T> scala.collection.immutable.Seq<T> immutable(scala.collection.Iterable<T> items) {
        return items.toList();
    }

    /** For an argument that only shares its name with a sequence. */
    public static <T> T immutable(T other) {
        return other;
    }

    // Since Scala 2.12, a bare lambda also fits Spark's overloads for Scala.

    public static <T> FilterFunction<T> filter(FilterFunction<T> function) {
        return function;
    }

    public static <T, U> MapFunction<T, U> map(MapFunction<T, U> function) {
        return function;
    }

    public static <T, U> MapFunction<T, U> groupByKey(MapFunction<T, U> function) {
        return function;
    }

    public static <T, U> FlatMapFunction<T, U> flatMap(FlatMapFunction<T, U> function) {
        return function;
    }

    public static <T, U> MapPartitionsFunction<T, U> mapPartitions(MapPartitionsFunction<T, U> function) {
        return function;
    }

    public static <T> ForeachFunction<T> foreach(ForeachFunction<T> function) {
        return function;
    }

    public static <T> ForeachPartitionFunction<T> foreachPartition(ForeachPartitionFunction<T> function) {
        return function;
    }

    public static <T> ReduceFunction<T> reduce(ReduceFunction<T> function) {
        return function;
    }
}
