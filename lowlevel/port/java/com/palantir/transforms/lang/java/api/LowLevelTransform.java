package com.palantir.transforms.lang.java.api;

import java.util.Collection;
import lowlevel.check.Binding;

/** A transform that is registered by hand and writes its own outputs. */
public final class LowLevelTransform implements Transform {
    private final Binding binding;

    private LowLevelTransform(Binding binding) {
        this.binding = binding;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Binding binding() {
        return binding;
    }

    public static final class Builder {
        private final Binding binding = new Binding();

        public Builder computeFunctionInstance(Object instance) {
            binding.computeWith(instance);
            return this;
        }

        public Builder putParameterToInputAlias(String parameter, String path) {
            binding.inputs().put(parameter, path);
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

        // Profiles size a cluster. A check runs both versions in one session, so they have nothing to set.
        public Builder transformProfiles(String... names) {
            return this;
        }

        public Builder transformProfiles(Collection<String> names) {
            return this;
        }

        public LowLevelTransform build() {
            return new LowLevelTransform(binding.copy());
        }
    }
}
