package com.palantir.transforms.lang.java.api;

/** The transforms of a project. */
public interface Pipeline {
    void register(Transform transform);

    void autoBindFromPackage(String name);
}
