"""A transaction that is not yet committed, as a value."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import TableSpec
from lowlevel.engines.row_sets import RowSet
from lowlevel.store.records import Head, Load, StagedFile


@frozen
class Expected:
    """The head that a job started from: its own branch's, a fallback's to fork from, or none."""

    head: Head | None


@frozen
class ReplacedRows:
    """The rows that a transaction takes out of one file."""

    file: int
    rows: RowSet
    left: RowSet
    """The rows that the file then still has."""


@frozen
class Draft:
    """What a transaction adds and what it removes."""

    dataset: str
    branch: str
    type: TransactionType
    added: tuple[StagedFile, ...] = ()
    """Each replaces the file that the view has at its path, if any."""
    deleted: tuple[str, ...] = ()
    replaced: tuple[ReplacedRows, ...] = ()
    """As they were found in the head that the draft goes on."""
    by_retention: bool = False
    table: TableSpec | None = None
    """The table that the writer made or added to, even if with no row."""
    new_schema: Schema | None = None
    """If it depends on stored values, those of the `expected` head have been checked."""
    loads: tuple[Load, ...] = ()
    expected: Expected | None = None
    """Without this, the draft goes on top of whatever the head then is."""
