package com.palantir.transforms.lang.java.api;

import lowlevel.check.Binding;
import lowlevel.check.TransformBuilder;

/** A transform that is registered by hand and writes its own outputs. */
public final class LowLevelTransform extends Transform {
    private LowLevelTransform(Binding binding) {
        super(binding);
    }

    public static Builder builder() {
        return new Builder();
    }

    public static final class Builder extends TransformBuilder<Builder> {
        @Override
        protected Builder self() {
            return this;
        }

        public Builder putParameterToOutputAlias(String parameter, String path) {
            binding.outputs().put(parameter, path);
            return this;
        }

        public Builder ignoreIncrementalDeletes(boolean on) {
            binding.setOption(IncrementalOptions.IGNORE_INCREMENTAL_DELETES, on);
            return this;
        }

        public Builder useSchemaModificationType(boolean on) {
            binding.setOption(IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE, on);
            return this;
        }

        public LowLevelTransform build() {
            return new LowLevelTransform(binding.copy());
        }
    }
}
