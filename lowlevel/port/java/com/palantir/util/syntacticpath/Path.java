package com.palantir.util.syntacticpath;

import java.io.Serializable;

/** A logical path: names joined by slashes. */
public final class Path implements Comparable<Path>, Serializable {
    private static final long serialVersionUID = 1L;
    private final String text;

    Path(String text) {
        this.text = text;
    }

    public Path getFileName() {
        return new Path(text.substring(text.lastIndexOf('/') + 1));
    }

    @Override
    public int compareTo(Path other) {
        return text.compareTo(other.text);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Path && text.equals(((Path) other).text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
