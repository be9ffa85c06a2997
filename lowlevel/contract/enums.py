"""The contract's vocabulary."""

from __future__ import annotations

from enum import Enum
from typing import TypeVar

from lowlevel.contract.errors import TransformTypeError


class _Word(Enum):
    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


class ModificationType(_Word):
    """How an input changed since the last successful build."""

    UNCHANGED = "UNCHANGED"
    APPENDED = "APPENDED"
    UPDATED = "UPDATED"
    NEW_VIEW = "NEW_VIEW"


# Java has two enums. One enum under both names means that a mixed comparison is never silently false.
DataFrameModificationType = ModificationType
FilesModificationType = ModificationType


class SchemaModificationType(_Word):
    """Whether an input's column names or types differ from those of the last successful build."""

    UNCHANGED = "UNCHANGED"
    NEW_SCHEMA = "NEW_SCHEMA"


class ReadRange(_Word):
    """A part of an input. UNPROCESSED and PROCESSED never overlap, and together they are ENTIRE_VIEW."""

    UNPROCESSED = "UNPROCESSED"
    PROCESSED = "PROCESSED"
    ENTIRE_VIEW = "ENTIRE_VIEW"


class WriteMode(_Word):
    """SNAPSHOT replaces an output's view; UPDATE adds to it."""

    SNAPSHOT = "SNAPSHOT"
    UPDATE = "UPDATE"


class IncrementalOptions(_Word):
    """Changes to an input that a transform declares to be harmless."""

    IGNORE_INCREMENTAL_DELETES = "IGNORE_INCREMENTAL_DELETES"
    USE_SCHEMA_MODIFICATION_TYPE = "USE_SCHEMA_MODIFICATION_TYPE"
    ALLOW_RETENTION = "ALLOW_RETENTION"
    ALLOW_USER_DELETES = "ALLOW_USER_DELETES"


class TransactionType(_Word):
    """What a transaction does to a dataset's view."""

    SNAPSHOT = "SNAPSHOT"
    APPEND = "APPEND"
    UPDATE = "UPDATE"
    DELETE = "DELETE"


class Removal(_Word):
    """Why a file left a view."""

    REPLACED = "REPLACED"
    USER_DELETE = "USER_DELETE"
    RETENTION = "RETENTION"


_W = TypeVar("_W", bound=_Word)


def expect(kind: type[_W], value: object) -> _W:
    """Refuse anything but a member of `kind`: a string or a look-alike enum would take the wrong branch unseen."""
    if not isinstance(value, kind):
        raise TransformTypeError(f"Expected one of {', '.join(map(repr, kind))}, but got {value!r}.")
    return value
