package com.acme.shop;

import com.acme.util.Datasets;
import com.acme.util.Units;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.*;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public final class ParcelClasses {
    @Compute
    @Output("/Acme/Derived/parcel_classes")
    public Dataset<Row> classify(@Input(Datasets.PRODUCTS) Dataset<Row> products) {
        UDF1<Integer, String> describe = grams -> Units.Parcel.of(grams).code() + " " + Units.ounces(grams);
        Column parcel = functions.udf(describe, DataTypes.StringType).apply(products.col("weight_grams"));
        return products.filter(Units.IS_WEIGHED).select(products.col("product_code"), parcel.as("parcel"));
    }
}
