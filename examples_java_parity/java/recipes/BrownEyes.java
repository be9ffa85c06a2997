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

/** Keeps the brown-eyed students, reading only new rows whenever that is enough. */
public final class BrownEyes {
    @Compute
    public void compute(@Input("/Raw/eyes") FoundryInput students, @Output("/Clean/brown_eyes") FoundryOutput output) {
        ReadRange part;
        WriteMode mode;
        switch (students.asDataFrame().modificationType()) {
            case UNCHANGED:
            case APPENDED:
                part = ReadRange.UNPROCESSED;
                mode = WriteMode.UPDATE;
                break;
            default:
                part = ReadRange.ENTIRE_VIEW;
                mode = WriteMode.SNAPSHOT;
        }
        Dataset<Row> rows = students.asDataFrame().readForRange(part);
        output.getDataFrameWriter(rows.filter("eye = 'Brown'")).write(mode);
    }
}
