"""Translates the Java language. Each module registers its kinds of syntax with `context` when it is imported."""
