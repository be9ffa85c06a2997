"""The contract's vocabulary."""

from __future__ import annotations

from enum import Enum
from typing import TypeVar

from lowlevel.contract.errors import TransformTypeError


class _NamedEnum(Enum):
    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


class ModificationType(_NamedEnum):
    """How an input changed since the last successful build."""

    UNCHANGED = "UNCHANGED"
    """No file was added, and none of the baseline's was lost."""
    APPENDED = "APPENDED"
    """Files were added, and none of the baseline's was lost."""
    UPDATED = "UPDATED"
    """A file or a row of the baseline was replaced, or a file was deleted without an option that tolerates it."""
    NEW_VIEW = "NEW_VIEW"
    """There is no usable baseline, or a SNAPSHOT, a rollback or a new schema came since."""


# Java has two enums. One enum under both names means that a mixed comparison is never silently false.
DataFrameModificationType = ModificationType
"""Java's name for the `ModificationType` of a table."""
FilesModificationType = ModificationType
"""Java's name for the `ModificationType` of files."""


class SchemaModificationType(_NamedEnum):
    """Whether an input's column names or types differ from those of the last successful build."""

    UNCHANGED = "UNCHANGED"
    """They are the same."""
    NEW_SCHEMA = "NEW_SCHEMA"
    """They differ, or there is no baseline."""


class ReadRange(_NamedEnum):
    """A part of an input. UNPROCESSED and PROCESSED never overlap, and together they are ENTIRE_VIEW."""

    UNPROCESSED = "UNPROCESSED"
    """What was written since the baseline; for a NEW_VIEW, everything."""
    PROCESSED = "PROCESSED"
    """The rest of the view."""
    ENTIRE_VIEW = "ENTIRE_VIEW"
    """Everything."""


class WriteMode(_NamedEnum):
    """What a write does to an output."""

    SNAPSHOT = "SNAPSHOT"
    """Replaces its view."""
    UPDATE = "UPDATE"
    """Adds to its view."""


class IncrementalOptions(_NamedEnum):
    """Changes to an input that a transform declares to be harmless."""

    IGNORE_INCREMENTAL_DELETES = "IGNORE_INCREMENTAL_DELETES"
    """Tolerate every delete."""
    USE_SCHEMA_MODIFICATION_TYPE = "USE_SCHEMA_MODIFICATION_TYPE"
    """A schema change makes no NEW_VIEW. The transform asks `schema_modification_type()` instead."""
    ALLOW_RETENTION = "ALLOW_RETENTION"
    """Tolerate retention's deletes."""
    ALLOW_USER_DELETES = "ALLOW_USER_DELETES"
    """Tolerate all other deletes."""
    TRACK_REMOVED_ROWS = "TRACK_REMOVED_ROWS"
    """The transform handles removed rows. `gc` keeps them for `read_removed()`, and UPDATED counts as incremental."""


class TransactionType(_NamedEnum):
    """What a transaction does to a dataset's view."""

    SNAPSHOT = "SNAPSHOT"
    """Starts a new view with only its own files."""
    APPEND = "APPEND"
    """Adds files, and may replace none."""
    UPDATE = "UPDATE"
    """Adds files, and may replace files or rows."""
    DELETE = "DELETE"
    """Removes files."""


class Removal(_NamedEnum):
    """Why a file left a view."""

    REPLACED = "REPLACED"
    """Its path was written again."""
    USER_DELETE = "USER_DELETE"
    """Someone deleted it."""
    RETENTION = "RETENTION"
    """Retention deleted it."""
    EMPTIED = "EMPTIED"
    """Its last rows were replaced."""


_W = TypeVar("_W", bound=_NamedEnum)


def expect(kind: type[_W], value: object) -> _W:
    """Refuse anything but a member of `kind`: a string or a look-alike enum would take the wrong branch unseen."""
    if not isinstance(value, kind):
        raise TransformTypeError(f"Expected one of {', '.join(map(repr, kind))}, but got {value!r}.")
    return value
