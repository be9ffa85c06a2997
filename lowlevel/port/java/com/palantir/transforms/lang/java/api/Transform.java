package com.palantir.transforms.lang.java.api;

import lowlevel.check.Binding;

/** A compute function with its datasets. */
public interface Transform {
    Binding binding();
}
