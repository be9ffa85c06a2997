package com.acme.plant;

import static org.apache.spark.sql.functions.*;
import static org.apache.spark.sql.types.DataTypes.*;

import com.acme.util.Datasets;
import com.acme.util.Frames;
import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.*;
import java.util.*;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

public final class PayloadFields {
    private static final StructType PAYLOAD = payloadSchema();

    private static StructType payloadSchema() {
        StructType battery = new StructType().add("volts", DoubleType).add("low", BooleanType);
        return new StructType().add("firmware", StringType).add("battery", battery).add("codes", createArrayType(IntegerType));
    }

    @Compute
    @UseIncrementalOptions(IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE)
    public void flatten(@Input(Datasets.READINGS) FoundryInput readings, @Output("/Acme/Derived/payload_fields") FoundryOutput out) {
        ReadRange range = Incremental.rangeFor(readings);
        Dataset<Row> parsed = readings.asDataFrame().readForRange(range).withColumn("p", from_json(col("payload"), PAYLOAD));
        List<Column> columns = new LinkedList<>();
        columns.add(col("sensor_id"));
        columns.addAll(leaves(PAYLOAD, "p."));
        Dataset<Row> flat = parsed.select(Frames.seq(columns)).withColumn("first_code", col("p_codes").getItem(0));
        out.getDataFrameWriter(flat).write(Incremental.modeFor(range));
    }

    private static List<Column> leaves(StructType type, String prefix) {
        List<Column> leaves = new ArrayList<>();
        for (StructField field : type.fields()) {
            String path = prefix + field.name();
            if (field.dataType() instanceof StructType) {
                leaves.addAll(leaves((StructType) field.dataType(), path + "."));
            } else {
                leaves.add(col(path).as(path.replace('.', '_')));
            }
        }
        return leaves;
    }
}
