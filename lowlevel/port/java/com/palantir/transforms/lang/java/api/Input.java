package com.palantir.transforms.lang.java.api;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Binds a parameter to the dataset that it reads. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Input {
    String value();
}
