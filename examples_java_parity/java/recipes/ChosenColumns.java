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

/** Names its columns, so it stays incremental while the others come and go. */
public final class ChosenColumns {
    @Compute
    @UseIncrementalOptions(IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE)
    public void compute(
            @Input("/Raw/eyes") FoundryInput students,
            @Output("/Clean/chosen_columns") FoundryOutput output) {
        boolean incremental = Ranges.onlyAdded(students.asDataFrame().modificationType());
        Dataset<Row> rows = students.asDataFrame().readForRange(Ranges.range(incremental));
        output.getDataFrameWriter(rows.select("id", "eye").filter("eye = 'Brown'")).write(Ranges.mode(incremental));
    }
}
