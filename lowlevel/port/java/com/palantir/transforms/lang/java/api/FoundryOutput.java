package com.palantir.transforms.lang.java.api;

import com.palantir.foundry.spark.api.DatasetFormatSettings;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** An output of a low-level transform. */
public interface FoundryOutput {
    DataFrameWriter getDataFrameWriter(Dataset<Row> frame);

    WriteOnlyLogicalFileSystem getFileSystem(WriteMode mode);

    default WriteOnlyLogicalFileSystem getFileSystem() {
        return getFileSystem(WriteMode.SNAPSHOT);
    }

    /** A pending write. The public docs show these methods, but not this type's name. */
    interface DataFrameWriter {
        DataFrameWriter setFormatSettings(DatasetFormatSettings settings);

        void write(WriteMode mode);

        default void write() {
            write(WriteMode.SNAPSHOT);
        }
    }
}
