package com.palantir.transforms.lang.java.api;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks the method that a job runs. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Compute {}
