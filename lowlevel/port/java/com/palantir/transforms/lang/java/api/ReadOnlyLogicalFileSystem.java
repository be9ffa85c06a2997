package com.palantir.transforms.lang.java.api;

import com.palantir.spark.binarystream.data.PortableFile;
import com.palantir.util.syntacticpath.Path;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.Dataset;

/** The files of one range of an input. */
public interface ReadOnlyLogicalFileSystem extends Serializable {
    List<Path> listAllFiles();

    <T> T readFrom(Path path, PortableFile.Reading<T> reading);

    Dataset<PortableFile> filesAsDataset();
}
