package com.palantir.transforms.lang.java.api;

/** Whether a write replaces the output or adds to it. */
public enum WriteMode {
    SNAPSHOT,
    UPDATE,
}
