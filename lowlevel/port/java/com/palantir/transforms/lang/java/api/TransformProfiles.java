package com.palantir.transforms.lang.java.api;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Named sets of Spark settings. */
@Retention(RetentionPolicy.RUNTIME)
public @interface TransformProfiles {
    String[] value();
}
