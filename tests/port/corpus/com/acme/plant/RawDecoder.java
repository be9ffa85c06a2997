package com.acme.plant;

import com.acme.util.Datasets;
import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.*;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;

public final class RawDecoder implements java.io.Serializable {
    /** The shard that the old historian would have filed a sensor under. */
    static final class Shard implements UDF1<String, Integer> {
        private static final long serialVersionUID = 1L;
        private final int shards;

        Shard(int shards) {
            this.shards = shards;
        }

        @Override
        public Integer call(String id) throws Exception {
            int hash = 17;
            for (int i = 0; i < id.length(); i++) {
                hash = 31 * hash + id.charAt(i);
            }
            return Math.abs(hash % shards);
        }
    }

    @Compute
    public void decode(@Input(Datasets.READINGS) FoundryInput readings, @Output("/Acme/Derived/decoded") FoundryOutput decoded) {
        UserDefinedFunction alarms = functions.udf(new UDF1<Integer, String>() {
            @Override
            public String call(Integer raw) {
                if (raw == null) {
                    return "unknown";
                }
                String alarms = "";
                switch ((raw >> 4) & 0x3) {
                    case 3:
                        alarms += "page,";
                    case 2:
                        alarms += "mail,";
                    case 1:
                        alarms += "log";
                        break;
                    default:
                        alarms = "quiet";
                }
                return alarms + "@" + raw / 10 + "." + Math.abs(raw % 10);
            }
        }, DataTypes.StringType);
        UserDefinedFunction shard = functions.udf(new Shard(16), DataTypes.IntegerType);

        ReadRange range = Incremental.rangeFor(readings);
        Dataset<Row> df = readings.asDataFrame().readForRange(range);
        df = df.select(df.col("sensor_id"), alarms.apply(df.col("raw_value")).as("alarms"), shard.apply(df.col("sensor_id")).as("shard"));
        decoded.getDataFrameWriter(df).write(Incremental.modeFor(range));
    }
}
