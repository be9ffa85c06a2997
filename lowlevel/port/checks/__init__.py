"""Runs a Java original and its Python port side by side."""
