package com.palantir.transforms.lang.java.api;

/** A part of an input. */
public enum ReadRange {
    UNPROCESSED,
    PROCESSED,
    ENTIRE_VIEW,
}
