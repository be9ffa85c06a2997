package com.palantir.transforms.lang.java.api;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** An input seen as a table. The public docs show these methods, but not this type's name. */
public interface FoundryDataFrame {
    DataFrameModificationType modificationType();

    Dataset<Row> readForRange(ReadRange range);

    default Dataset<Row> read() {
        return readForRange(ReadRange.ENTIRE_VIEW);
    }
}
