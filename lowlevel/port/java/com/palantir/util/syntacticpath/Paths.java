package com.palantir.util.syntacticpath;

/** Makes logical paths. */
public final class Paths {
    private Paths() {}

    public static Path get(String... names) {
        return new Path(String.join("/", names));
    }
}
