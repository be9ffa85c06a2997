package com.acme.shop;

import static org.apache.spark.sql.functions.*;

import com.acme.util.Datasets;
import com.palantir.foundry.spark.api.DatasetFormatSettings;
import com.palantir.transforms.lang.java.api.*;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;

public final class PriceList {
    private static final BigDecimal VAT = new BigDecimal("1.19");

    @Compute
    public void export(@Input(Datasets.PRODUCTS) FoundryInput products, @Output("/Acme/Derived/price_list") FoundryOutput list) {
        Dataset<Row> df = products.asDataFrame().read()
                .na().fill(Map.of("category", "misc", "weight_grams", 0))
                .withColumn("gross", col("list_price").multiply(VAT).cast(DataTypes.createDecimalType(10, 2)))
                .withColumn("family", col("product_code").substr(1, 2))
                .withColumn("padded", lpad(col("weight_grams").cast("string"), 6, "0"))
                .drop("list_price", "title");
        list.getDataFrameWriter(df)
                .setFormatSettings(DatasetFormatSettings.builder().addPartitionColumns("category").build())
                .write();
    }
}
