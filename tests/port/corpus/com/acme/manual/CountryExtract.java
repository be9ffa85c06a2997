package com.acme.manual;

import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.ReadRange;
import java.util.Objects;
import org.apache.spark.sql.functions;

public final class CountryExtract {
    private final String country;

    public CountryExtract(String country) {
        this.country = Objects.requireNonNull(country, "country");
    }

    @Compute
    public void extract(FoundryInput allCustomers, FoundryOutput localCustomers) {
        ReadRange range = Incremental.rangeFor(allCustomers);
        localCustomers
                .getDataFrameWriter(allCustomers.asDataFrame().readForRange(range).where(functions.col("country").equalTo(country)))
                .write(Incremental.modeFor(range));
    }
}
