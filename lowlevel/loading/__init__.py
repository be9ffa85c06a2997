"""Reads users' CSV, JSON Lines and Parquet files into Arrow.

A text file is split into cells once, and the cells are spooled to disk while each column notes the spellings and types
that all of its values fit. Only then is a type chosen and the spool converted, so memory does not grow with the file
and the last row counts as much as the first.
"""
