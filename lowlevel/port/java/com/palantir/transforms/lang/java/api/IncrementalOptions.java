package com.palantir.transforms.lang.java.api;

/** Changes that do not count against an incremental read. */
public enum IncrementalOptions {
    IGNORE_INCREMENTAL_DELETES,
    USE_SCHEMA_MODIFICATION_TYPE,
}
