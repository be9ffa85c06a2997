package com.palantir.transforms.lang.java.api;

import com.palantir.util.syntacticpath.Path;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;

/** Where an output's files go. It may be captured in a closure and used on executors. */
public interface WriteOnlyLogicalFileSystem extends Serializable {
    void writeTo(Path path, Writing writing);

    @FunctionalInterface
    interface Writing {
        void accept(OutputStream stream) throws IOException;
    }
}
