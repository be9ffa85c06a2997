package com.acme.shop;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.DataFrameModificationType;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.IncrementalOptions;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.ReadRange;
import com.palantir.transforms.lang.java.api.UseIncrementalOptions;
import com.palantir.transforms.lang.java.api.WriteMode;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

public final class OrderRouting {
    @Compute
    @UseIncrementalOptions(IncrementalOptions.IGNORE_INCREMENTAL_DELETES)
    public void route(
            @Input(Datasets.ORDERS) FoundryInput in,
            @Output("/Acme/Derived/valid_orders") FoundryOutput pass,
            @Output("/Acme/Derived/rejected_orders") FoundryOutput fail) {
        final ReadRange readRange;
        final WriteMode writeMode;
        DataFrameModificationType modificationType = in.asDataFrame().modificationType();
        switch (modificationType) {
            case UNCHANGED:
            case APPENDED:
                readRange = ReadRange.UNPROCESSED;
                writeMode = WriteMode.UPDATE;
                break;
            default:
                readRange = ReadRange.ENTIRE_VIEW;
                writeMode = WriteMode.SNAPSHOT;
                break;
        }
        Dataset<Row> from = in.asDataFrame().readForRange(readRange);
        Column isValid = isValid(from);
        pass.getDataFrameWriter(from.filter(isValid)).write(writeMode);
        fail.getDataFrameWriter(from.filter(functions.not(isValid))).write(writeMode);
    }

    private Column isValid(Dataset<Row> df) {
        return df.col("customer_id").isNotNull()
                .and(df.col("quantity").between(1, 20))
                .and(df.col("status").isin("NEW", "RUSH", "SHIPPED"));
    }
}
