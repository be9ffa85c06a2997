package com.fleet.manual;

import com.palantir.transforms.lang.java.api.Compute;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** No definer registers it any more. */
public final class Retired {
    @Compute
    public Dataset<Row> run(Dataset<Row> in) {
        return in.distinct();
    }
}
