"""Writes Python: names, expressions, comments, annotations and the files of a package."""
