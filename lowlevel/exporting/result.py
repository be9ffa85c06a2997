"""What an export did."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.names import count
from lowlevel.store.records import Transaction


@frozen
class Exported:
    """What `export` wrote. As text, it is the summary that the command prints."""

    transaction: Transaction
    """The transaction whose view the destination now holds."""
    destination: str
    """The file, folder or S3 location."""
    files: int
    """The number of files that were written."""
    rows: int | None
    """The number of rows that were written, which for a Delta table may be few of its rows; None for plain files."""
    delta_version: int | None = None
    """The Delta table's version afterwards; None for any other format."""
    notes: tuple[str, ...] = ()
    """What the user should know, such as that another program had written to the Delta table."""

    def __str__(self) -> str:
        source = f"{self.transaction.dataset} at transaction {self.transaction.id}"
        written = count(self.files, "file") if self.rows is None else count(self.rows, "row")
        if self.delta_version is None:
            return f"Exported {written} of {source} to {self.destination}."
        return f"Version {self.delta_version} of {self.destination} equals {source}; sent {written}."
