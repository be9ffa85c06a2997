package com.palantir.spark.binarystream.data;

import com.palantir.util.syntacticpath.Path;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** One file of an input, which can be sent to an executor. */
public final class PortableFile implements Serializable {
    private static final long serialVersionUID = 1L;
    private final Path logicalPath;
    private final String location;

    public PortableFile(Path logicalPath, String location) {
        this.logicalPath = logicalPath;
        this.location = location;
    }

    public Path getLogicalPath() {
        return logicalPath;
    }

    public <T> T processWithThenClose(Reading<T> reading) {
        try (InputStream stream = new FileInputStream(location)) {
            return reading.apply(stream);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public <T> Iterator<T> convertToIterator(Reading<Iterator<T>> reading) {
        return processWithThenClose(stream -> {
            List<T> items = new ArrayList<>();
            reading.apply(stream).forEachRemaining(items::add);
            return items.iterator();
        });
    }

    @FunctionalInterface
    public interface Reading<T> {
        T apply(InputStream stream) throws IOException;
    }
}
