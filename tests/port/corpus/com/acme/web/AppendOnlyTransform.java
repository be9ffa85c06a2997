package com.acme.web;

import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.ReadRange;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The frame of a transform that handles each row on its own. */
public abstract class AppendOnlyTransform {
    protected Dataset<Row> apply(Dataset<Row> rows) {
        return rows.na().drop("all");
    }

    protected final void run(FoundryInput input, FoundryOutput output) {
        ReadRange range = Incremental.rangeFor(input);
        output.getDataFrameWriter(this.apply(input.asDataFrame().readForRange(range))).write(Incremental.modeFor(range));
    }
}
