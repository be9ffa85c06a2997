package com.acme.files;

import com.acme.util.Incremental;
import com.google.common.io.ByteStreams;
import com.palantir.transforms.lang.java.api.*;
import com.palantir.util.syntacticpath.Paths;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Unpacks archives on the executors, each into a folder of its own. */
public final class Unzip {
    @Compute
    public void unzip(@Input("/Drop/archives") FoundryInput archives, @Output("/Acme/Derived/unzipped") FoundryOutput unzipped) {
        ReadRange range = Incremental.rangeFor(archives.asFiles().modificationType());
        ReadOnlyLogicalFileSystem source = archives.asFiles().getFileSystem(range);
        WriteOnlyLogicalFileSystem target = unzipped.getFileSystem(Incremental.modeFor(range));

        source.filesAsDataset().foreach(archive -> {
            String folder = archive.getLogicalPath().toString().replaceAll("\\.zip$", "");
            archive.processWithThenClose(stream -> {
                try (ZipInputStream zip = new ZipInputStream(new BufferedInputStream(stream))) {
                    ZipEntry entry;
                    while ((entry = zip.getNextEntry()) != null) {
                        if (entry.isDirectory()) {
                            continue;
                        }
                        target.writeTo(Paths.get(folder + "/" + entry.getName()), out -> ByteStreams.copy(zip, out));
                    }
                    return null;
                } catch (IOException e) {
                    throw new RuntimeException("Cannot unpack " + folder, e);
                }
            });
        });
    }
}
