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

/** Stays incremental while old files are deleted from the input. */
public final class IgnoredDeletes {
    @Compute
    @UseIncrementalOptions(IncrementalOptions.IGNORE_INCREMENTAL_DELETES)
    public void compute(
            @Input("/Raw/eyes") FoundryInput students,
            @Output("/Clean/ignored_deletes") FoundryOutput output) {
        boolean incremental = Ranges.onlyAdded(students.asDataFrame().modificationType());
        Dataset<Row> rows = students.asDataFrame().readForRange(Ranges.range(incremental));
        output.getDataFrameWriter(rows.filter("eye = 'Brown'")).write(Ranges.mode(incremental));
    }
}
