package lowlevel.check;

import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import scala.collection.JavaConverters;

/** Stands in for the class that Scala 2.13 dropped. */
public final class JavaConversions {
    private JavaConversions() {}

    public static <T> scala.collection.mutable.Buffer<T> asScalaBuffer(List<T> items) {
        return JavaConverters.asScalaBuffer(items);
    }

    public static <T> scala.collection.Iterator<T> asScalaIterator(Iterator<T> items) {
        return JavaConverters.asScalaIterator(items);
    }

    public static <T> scala.collection.Iterable<T> collectionAsScalaIterable(Collection<T> items) {
        return JavaConverters.collectionAsScalaIterable(items);
    }

    public static <T> scala.collection.Iterable<T> iterableAsScalaIterable(Iterable<T> items) {
        return JavaConverters.iterableAsScalaIterable(items);
    }

    public static <T> scala.collection.mutable.Set<T> asScalaSet(Set<T> items) {
        return JavaConverters.asScalaSet(items);
    }

    public static <K, V> scala.collection.mutable.Map<K, V> mapAsScalaMap(Map<K, V> entries) {
        return JavaConverters.mapAsScalaMap(entries);
    }

    public static <T> List<T> seqAsJavaList(scala.collection.Seq<T> items) {
        return JavaConverters.seqAsJavaList(items);
    }

    public static <T> Iterator<T> asJavaIterator(scala.collection.Iterator<T> items) {
        return JavaConverters.asJavaIterator(items);
    }

    public static <T> Iterable<T> asJavaIterable(scala.collection.Iterable<T> items) {
        return JavaConverters.asJavaIterable(items);
    }

    public static <T> Collection<T> asJavaCollection(scala.collection.Iterable<T> items) {
        return JavaConverters.asJavaCollection(items);
    }

    public static <K, V> Map<K, V> mapAsJavaMap(scala.collection.Map<K, V> entries) {
        return JavaConverters.mapAsJavaMap(entries);
    }
}
