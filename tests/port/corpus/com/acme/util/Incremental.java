package com.acme.util;

import com.palantir.transforms.lang.java.api.DataFrameModificationType;
import com.palantir.transforms.lang.java.api.FilesModificationType;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.ReadRange;
import com.palantir.transforms.lang.java.api.WriteMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one place where ranges and modes are picked.
 *
 * <p>Keep {@link #rangeFor} and {@link #modeFor} in step.
 */
public final class Incremental {
    private static final Logger LOG = LoggerFactory.getLogger(Incremental.class);

    private Incremental() {
        throw new UnsupportedOperationException("static helpers only");
    }

    public static ReadRange rangeFor(FoundryInput input) {
        DataFrameModificationType type = input.asDataFrame().modificationType();
        switch (type) {
            case UNCHANGED:
                LOG.info("Nothing new");
                // falls through
            case APPENDED:
                return ReadRange.UNPROCESSED;
            case UPDATED:
            case NEW_VIEW:
                LOG.info("Rebuilding 100% of the output because the input is {}", type);
                return ReadRange.ENTIRE_VIEW;
            default:
                throw new IllegalArgumentException("Unknown modification type " + type);
        }
    }

    public static ReadRange rangeFor(FilesModificationType type) {
        return switch (type) {
            case UNCHANGED, APPENDED -> ReadRange.UNPROCESSED;
            default -> ReadRange.ENTIRE_VIEW;
        };
    }

    /**
     * @param range what was read
     * @return the mode that goes with it
     */
    public static WriteMode modeFor(ReadRange range) {
        return range.equals(ReadRange.UNPROCESSED) ? WriteMode.UPDATE : WriteMode.SNAPSHOT;
    }

    public static boolean onlyGrew(FoundryInput... inputs) {
        for (FoundryInput input : inputs) {
            if (rangeFor(input) != ReadRange.UNPROCESSED) {
                return false;
            }
        }
        return true;
    }
}
