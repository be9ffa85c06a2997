package com.palantir.transforms.lang.java.api;

/** An input seen as files. */
public interface FoundryFiles {
    FilesModificationType modificationType();

    ReadOnlyLogicalFileSystem getFileSystem(ReadRange range);

    default ReadOnlyLogicalFileSystem getFileSystem() {
        return getFileSystem(ReadRange.ENTIRE_VIEW);
    }
}
