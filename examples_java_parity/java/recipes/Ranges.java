package recipes;

import com.palantir.transforms.lang.java.api.DataFrameModificationType;
import com.palantir.transforms.lang.java.api.FilesModificationType;
import com.palantir.transforms.lang.java.api.ReadRange;
import com.palantir.transforms.lang.java.api.WriteMode;

/** The choice that most recipes share: add what is new if that is enough, and otherwise start over. */
final class Ranges {
    private Ranges() {}

    static boolean onlyAdded(DataFrameModificationType change) {
        return change == DataFrameModificationType.UNCHANGED || change == DataFrameModificationType.APPENDED;
    }

    static boolean onlyAddedFiles(FilesModificationType change) {
        return change == FilesModificationType.UNCHANGED || change == FilesModificationType.APPENDED;
    }

    static ReadRange range(boolean incremental) {
        return incremental ? ReadRange.UNPROCESSED : ReadRange.ENTIRE_VIEW;
    }

    static WriteMode mode(boolean incremental) {
        return incremental ? WriteMode.UPDATE : WriteMode.SNAPSHOT;
    }
}
