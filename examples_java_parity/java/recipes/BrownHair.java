package recipes;

import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Keeps the brown-haired students. */
public final class BrownHair {
    @Compute
    public void compute(
            @Input("/Raw/hair") FoundryInput students,
            @Output("/Clean/brown_hair_spark") FoundryOutput output) {
        boolean incremental = Ranges.onlyAdded(students.asDataFrame().modificationType());
        Dataset<Row> rows = students.asDataFrame().readForRange(Ranges.range(incremental));
        output.getDataFrameWriter(rows.filter(rows.col("hair").equalTo("Brown"))).write(Ranges.mode(incremental));
    }
}
