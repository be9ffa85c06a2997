package recipes;

import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.IncrementalOptions;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.UseIncrementalOptions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Stays incremental when the input gains a column. It outputs every column, so it can spare none. */
public final class AllColumns {
    @Compute
    @UseIncrementalOptions(IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE)
    public void compute(
            @Input("/Raw/eyes") FoundryInput students,
            @Output("/Clean/all_columns") FoundryOutput output) {
        boolean incremental = Ranges.onlyAdded(students.asDataFrame().modificationType());
        Dataset<Row> rows = students.asDataFrame().readForRange(Ranges.range(incremental));
        output.getDataFrameWriter(rows.filter("eye = 'Brown'")).write(Ranges.mode(incremental));
    }
}
