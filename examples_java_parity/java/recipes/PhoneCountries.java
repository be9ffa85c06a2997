package recipes;

import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Joins new phone numbers to a country table that is replaced wholesale, and whose type it never asks for. */
public final class PhoneCountries {
    @Compute
    public void compute(
            @Input("/Raw/phones") FoundryInput phones,
            @Input("/Raw/countries") FoundryInput countries,
            @Output("/Clean/phone_countries_spark") FoundryOutput output) {
        boolean incremental = Ranges.onlyAdded(phones.asDataFrame().modificationType());
        Dataset<Row> rows = phones.asDataFrame().readForRange(Ranges.range(incremental));
        Dataset<Row> located = rows.join(countries.asDataFrame().read(), "code", "left");
        output.getDataFrameWriter(located).write(Ranges.mode(incremental));
    }
}
