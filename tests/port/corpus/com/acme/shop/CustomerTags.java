package com.acme.shop;

import com.acme.util.Datasets;
import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.*;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.*;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

public final class CustomerTags {
    private static final StructType SCHEMA = new StructType()
            .add("customer_id", DataTypes.LongType)
            .add("position", DataTypes.IntegerType, false)
            .add("tag", "string");

    @Compute
    public void explodeTags(@Input(Datasets.CUSTOMERS) FoundryInput input, @Output("/Acme/Derived/customer_tags") FoundryOutput output) {
        var range = Incremental.rangeFor(input);
        var tags = input.asDataFrame().readForRange(range).flatMap((FlatMapFunction<Row, Row>) row -> {
            String text = row.getAs("tags");
            if (text == null) {
                return Collections.emptyIterator();
            }
            List<Row> result = new ArrayList<>();
            String[] parts = text.split("\\s*[,|]\\s*");
            for (int i = 0; i < parts.length; ++i) {
                result.add(RowFactory.create(row.<Long>getAs("customer_id"), i + 1, parts[i].toLowerCase()));
            }
            return result.iterator();
        }, Encoders.row(SCHEMA));
        output.getDataFrameWriter(tags).write(Incremental.modeFor(range));
    }
}
