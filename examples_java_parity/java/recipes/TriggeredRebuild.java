package recipes;

import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.DataFrameModificationType;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Starts over whenever a trigger dataset changes. */
public final class TriggeredRebuild {
    @Compute
    public void compute(
            @Input("/Raw/eyes") FoundryInput students,
            @Input("/Raw/trigger") FoundryInput trigger,
            @Output("/Clean/triggered_rebuild") FoundryOutput output) {
        boolean incremental = trigger.asDataFrame().modificationType() == DataFrameModificationType.UNCHANGED
                && Ranges.onlyAdded(students.asDataFrame().modificationType());
        Dataset<Row> rows = students.asDataFrame().readForRange(Ranges.range(incremental));
        output.getDataFrameWriter(rows.filter("eye = 'Brown'")).write(Ranges.mode(incremental));
    }
}
