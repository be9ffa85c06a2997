package com.palantir.transforms.lang.java.api;

/** How a table changed since the last build. */
public enum DataFrameModificationType {
    UNCHANGED,
    APPENDED,
    UPDATED,
    NEW_VIEW,
}
