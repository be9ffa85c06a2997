"""Gets data out of a store: SQL over its datasets, files for people, and Delta tables for other systems."""

from lowlevel.exporting.exporter import export
from lowlevel.exporting.queries import sql, sql_batches
from lowlevel.exporting.result import Exported

__all__ = ["Exported", "export", "sql", "sql_batches"]
