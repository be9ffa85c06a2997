"""Loads CSV, JSON Lines and Parquet files into a dataset.

A text file is split into cells once, and the cells are spooled to disk while each column records the formats and types
that all of its values fit. Only then is a type chosen and the spool converted, so memory does not grow with the file
and the last row counts as much as the first.
"""

from lowlevel.loading.loader import put
from lowlevel.loading.result import PutResult

__all__ = ["PutResult", "put"]
