package com.acme.util;

import static org.apache.spark.sql.functions.col;

import org.apache.spark.sql.Column;

public final class Units {
    public static final Column IS_WEIGHED = col("weight_grams").isNotNull();

    public enum Parcel {
        LETTER(100, "L"),
        PACKET(2000, "P"),
        FREIGHT(Integer.MAX_VALUE, "F");

        private final int maxGrams;
        private final String code;

        Parcel(int maxGrams, String code) {
            this.maxGrams = maxGrams;
            this.code = code;
        }

        public static Parcel of(int grams) {
            for (Parcel parcel : values()) {
                if (grams <= parcel.maxGrams) {
                    return parcel;
                }
            }
            throw new AssertionError(grams);
        }

        public String code() {
            return code;
        }
    }

    public static String ounces(int grams) {
        return String.format("%.1f oz", grams / 28.35);
    }
}
