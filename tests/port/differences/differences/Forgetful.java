package differences;

import com.palantir.transforms.lang.java.api.*;

/** Reads what is new and names no mode, so each build throws the earlier rows away. */
public final class Forgetful {
    @Compute
    public void compute(@Input("/Shop/Raw/orders") FoundryInput orders, @Output("/Differences/latest") FoundryOutput latest) {
        latest.getDataFrameWriter(orders.asDataFrame().readForRange(ReadRange.UNPROCESSED)).write();
    }
}
