package recipes;

import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.ReadRange;
import com.palantir.transforms.lang.java.api.WriteMode;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** An inner join in which either row of a pair may arrive first. */
public final class LateJoin {
    @Compute
    public void compute(
            @Input("/Raw/hair") FoundryInput students,
            @Input("/Raw/grades") FoundryInput grades,
            @Output("/Clean/late_join") FoundryOutput output) {
        Dataset<Row> allGrades = grades.asDataFrame().read();
        if (Ranges.onlyAdded(students.asDataFrame().modificationType())
                && Ranges.onlyAdded(grades.asDataFrame().modificationType())) {
            Dataset<Row> newStudents = students.asDataFrame().readForRange(ReadRange.UNPROCESSED);
            // PROCESSED and not ENTIRE_VIEW, or a pair that is new on both sides would come twice.
            Dataset<Row> oldStudents = students.asDataFrame().readForRange(ReadRange.PROCESSED);
            Dataset<Row> newGrades = grades.asDataFrame().readForRange(ReadRange.UNPROCESSED);
            Dataset<Row> pairs = newStudents.join(allGrades, "id").unionByName(oldStudents.join(newGrades, "id"));
            output.getDataFrameWriter(pairs).write(WriteMode.UPDATE);
        } else {
            output.getDataFrameWriter(students.asDataFrame().read().join(allGrades, "id")).write(WriteMode.SNAPSHOT);
        }
    }
}
