package com.palantir.transforms.lang.java.api;

import lowlevel.check.Binding;
import lowlevel.check.TransformBuilder;

/** A transform that is registered by hand and returns its output. */
public final class HighLevelTransform extends Transform {
    private HighLevelTransform(Binding binding) {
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

        public Builder returnedAlias(String path) {
            binding.outputs().put(Binding.RETURNED, path);
            return this;
        }

        public HighLevelTransform build() {
            return new HighLevelTransform(binding.copy());
        }
    }
}
