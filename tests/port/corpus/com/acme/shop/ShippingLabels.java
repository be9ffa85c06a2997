package com.acme.shop;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import java.util.List;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.*;
import org.apache.spark.sql.types.*;

public final class ShippingLabels {
    private static final int GRAMS_PER_KILO = 1_000;

    @Compute
    @Output("/Acme/Derived/shipping_labels")
    public Dataset<Row> labels(@Input(Datasets.PRODUCTS) Dataset<Row> products) {
        StructType schema = DataTypes.createStructType(List.of(
                DataTypes.createStructField("label", DataTypes.StringType, false),
                DataTypes.createStructField("postage", DataTypes.DoubleType, false)));
        return products
                .filter((FilterFunction<Row>) row -> !row.isNullAt(row.fieldIndex("weight_grams")))
                .map((MapFunction<Row, Row>) ShippingLabels::label, Encoders.row(schema));
    }

    private static Row label(Row product) {
        int grams = product.getInt(product.fieldIndex("weight_grams"));
        String weight = grams / GRAMS_PER_KILO + "kg " + String.format("%03d", grams % GRAMS_PER_KILO) + "g";
        String category = product.getAs("category");
        return RowFactory.create(product.getString(0) + '\t' + category + '\t' + weight, postage(grams));
    }

    private static double postage(int grams) {
        if (grams <= 100) return 1;
        else if (grams <= 2 * GRAMS_PER_KILO) return 3.5;
        return 5 + Math.ceil(grams / 500.0);
    }
}
