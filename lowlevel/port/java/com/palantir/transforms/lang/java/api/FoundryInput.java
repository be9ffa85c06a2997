package com.palantir.transforms.lang.java.api;

/** An input of a low-level transform. */
public interface FoundryInput {
    FoundryDataFrame asDataFrame();

    FoundryFiles asFiles();
}
