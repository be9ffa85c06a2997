package com.acme.files;

import com.palantir.transforms.lang.java.api.*;
import com.palantir.util.syntacticpath.Path;
import org.apache.commons.io.IOUtils;

public final class CopyLogs {
    @Compute
    public void copy(@Input("/Drop/logs") FoundryInput logs, @Output("/Acme/Derived/log_copies") FoundryOutput copies) {
        FoundryFiles files = logs.asFiles();
        // A replaced file can simply be copied again, over its old copy.
        boolean fresh = files.modificationType() == FilesModificationType.NEW_VIEW;
        ReadOnlyLogicalFileSystem from = fresh ? files.getFileSystem() : files.getFileSystem(ReadRange.UNPROCESSED);
        WriteOnlyLogicalFileSystem to = fresh ? copies.getFileSystem() : copies.getFileSystem(WriteMode.UPDATE);
        for (Path path : from.listAllFiles()) {
            if (!path.getFileName().toString().endsWith(".log")) continue;
            from.readFrom(path, in -> {
                to.writeTo(path, out -> IOUtils.copy(in, out));
                return null;
            });
        }
    }
}
