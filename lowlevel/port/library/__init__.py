"""Translates calls into the JDK, Guava, Spark and Foundry's API."""
