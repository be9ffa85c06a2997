package com.palantir.transforms.lang.java.api;

import java.util.Collection;
import lowlevel.check.Binding;

/** A transform that is registered by hand and returns its output. */
public final class HighLevelTransform implements Transform {
    private final Binding binding;

    private HighLevelTransform(Binding binding) {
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

        public Builder returnedAlias(String path) {
            binding.outputs().put(Binding.RETURNED, path);
            return this;
        }

        // Profiles size a cluster. A check runs both versions in one session, so they have nothing to set.
        public Builder transformProfiles(String... names) {
            return this;
        }

        public Builder transformProfiles(Collection<String> names) {
            return this;
        }

        public HighLevelTransform build() {
            return new HighLevelTransform(binding.copy());
        }
    }
}
