package com.acme.manual;

import com.palantir.transforms.lang.java.api.Compute;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

public final class RowCount {
    @Compute
    public Dataset<Row> count(Dataset<Row> sourceRows) {
        return sourceRows.groupBy().count();
    }
}
