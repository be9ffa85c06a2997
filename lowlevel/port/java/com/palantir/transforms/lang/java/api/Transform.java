package com.palantir.transforms.lang.java.api;

import lowlevel.check.Binding;

/** A compute function with its datasets. */
public abstract class Transform {
    private final Binding binding;

    Transform(Binding binding) {
        this.binding = binding;
    }

    public Binding binding() {
        return binding;
    }
}
