package com.palantir.transforms.lang.java.api;

/** Registers a project's transforms. */
public interface PipelineDefiner {
    void define(Pipeline pipeline);
}
