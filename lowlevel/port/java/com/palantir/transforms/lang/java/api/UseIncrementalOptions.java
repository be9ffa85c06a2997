package com.palantir.transforms.lang.java.api;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Changes what the inputs of a low-level transform report. */
@Retention(RetentionPolicy.RUNTIME)
public @interface UseIncrementalOptions {
    IncrementalOptions[] value();
}
