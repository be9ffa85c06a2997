package com.palantir.transforms.lang.java.api;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The ISO 8601 duration after which a job is cancelled. */
@Retention(RetentionPolicy.RUNTIME)
public @interface MaxAllowedDuration {
    String value();
}
