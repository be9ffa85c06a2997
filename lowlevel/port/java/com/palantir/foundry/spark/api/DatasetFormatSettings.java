package com.palantir.foundry.spark.api;

import java.util.ArrayList;
import java.util.List;

/** How a table is laid out in files. It holds the calls that built it, for Python to repeat. */
public final class DatasetFormatSettings {
    private final List<List<Object>> calls;

    private DatasetFormatSettings(List<List<Object>> calls) {
        this.calls = calls;
    }

    public static Builder builder() {
        return new Builder();
    }

    public List<List<Object>> calls() {
        return calls;
    }

    public static final class Builder {
        private final List<List<Object>> calls = new ArrayList<>();

        public Builder format(String name) {
            return note("format", name);
        }

        public Builder addPartitionColumns(String... names) {
            return note("add_partition_columns", (Object[]) names);
        }

        public Builder numBuckets(int count) {
            return note("num_buckets", count);
        }

        public Builder addBucketColumns(String... names) {
            return note("add_bucket_columns", (Object[]) names);
        }

        public Builder addSortColumns(String... names) {
            return note("add_sort_columns", (Object[]) names);
        }

        public DatasetFormatSettings build() {
            return new DatasetFormatSettings(new ArrayList<>(calls));
        }

        private Builder note(String method, Object... arguments) {
            List<Object> call = new ArrayList<>(List.of(arguments));
            call.add(0, method);
            calls.add(call);
            return this;
        }
    }
}
