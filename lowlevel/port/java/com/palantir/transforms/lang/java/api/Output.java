package com.palantir.transforms.lang.java.api;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Binds a parameter, or a method's result, to the dataset that it writes. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Output {
    String value();
}
