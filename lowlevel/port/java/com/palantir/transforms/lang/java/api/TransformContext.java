package com.palantir.transforms.lang.java.api;

import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** What a job runs in. A parameter of this type needs no annotation. */
public interface TransformContext {
    Map<String, Object> parameters();

    SparkSession sparkSession();
}
