"""The choice that most recipes share."""

from lowlevel import ModificationType, ReadRange, WriteMode


def only_added(change: ModificationType) -> bool:
    """Whether all that earlier builds read is still there, as it was."""
    return change in (ModificationType.UNCHANGED, ModificationType.APPENDED)


def range_and_mode(change: ModificationType) -> tuple[ReadRange, WriteMode]:
    """Add what is new if that is enough, and otherwise start over."""
    if only_added(change):
        return ReadRange.UNPROCESSED, WriteMode.UPDATE
    return ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT
