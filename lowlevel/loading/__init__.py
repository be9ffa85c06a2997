"""Loads CSV, JSON Lines and Parquet files into a dataset, and changes a table's columns.

Types and value formats are guessed from the start of each text file, which is then converted and written in one pass
that holds every value to the guess. If one contradicts it, all files are first read through and then written again.
So memory does not grow with a file, and its last row counts as much as its first.
"""

from lowlevel.loading.call import put
from lowlevel.loading.result import PutResult
from lowlevel.loading.schemas import change_schema

__all__ = ["PutResult", "change_schema", "put"]
