"""Declaring transforms: decorators, markers, builders, pipelines, discovery, and the digest of their code."""
