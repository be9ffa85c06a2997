package com.palantir.transforms.lang.java.api;

/** How a dataset's files changed since the last build. */
public enum FilesModificationType {
    UNCHANGED,
    APPENDED,
    UPDATED,
    NEW_VIEW,
}
