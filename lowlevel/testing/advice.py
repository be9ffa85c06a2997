"""The likely cause of a failure, from what the last build was told, did and left."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa

from lowlevel.contract.enums import ModificationType, ReadRange, WriteMode
from lowlevel.contract.names import count
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.testing.comparing import Difference, brief
from lowlevel.testing.corrections import ADDED_COLUMN
from lowlevel.testing.histories import has_column
from lowlevel.testing.playable import tracks_removed_rows
from lowlevel.testing.repeats import label_columns
from lowlevel.testing.runner import Failure, Outputs
from lowlevel.testing.scenario import Built


def advise(failure: Failure, complete: Outputs) -> list[str]:
    """A paragraph on the cause, if one shows. `complete` has the outputs for the whole sample."""
    paragraphs = []
    if failure.error:
        paragraphs.append("If it is meant to refuse this kind of change, leave the kind out of `changes`.")
    elif (
        len(failure.history) > 1 and (built := failure.built) and (cause := next(_causes(failure, built, complete), ""))
    ):
        paragraphs.append(cause)
    changes = [change for step in failure.history for change in step.changes]
    if moved := next((change.moved for change in reversed(changes) if change.moved and change.files), None):
        paragraphs.append(
            f"To move a key, verify gave rows another row's {moved!r}. "
            "If your data cannot change like that, leave 'move' out of `changes`."
        )
    if any(has_column(change.files, ADDED_COLUMN) for change in changes):
        paragraphs.append(
            "The new column is verify's own. If this input cannot gain one, leave 'schema' out of `changes`."
        )
    return paragraphs


def _causes(failure: Failure, built: Built, complete: Outputs) -> Iterator[str]:
    """What may explain the failure, the likeliest first."""
    modes = set(built.modes.values())
    if WriteMode.SNAPSHOT not in modes:
        yield from _outdated_results(failure, built)
        yield from _second_versions(failure, complete)
        yield from _wrong_keys(failure, built)
    if not modes and built.types:
        yield "The job wrote nothing. If it is meant to wait for more rows, call abort_job()."
    partly = [name for name, parts in built.ranges.items() if parts == {ReadRange.UNPROCESSED}]
    partly = [name for name in partly if built.types[name] is not ModificationType.NEW_VIEW]
    if modes == {WriteMode.SNAPSHOT} and partly:
        yield (
            f"A SNAPSHOT replaces the whole output, but only the UNPROCESSED part of {partly[0]} was read. "
            "Whatever earlier rows should contribute has to be merged in from previous()."
        )
    if modes != {WriteMode.UPDATE}:
        return
    if built.rows_replaced:
        yield (
            "The rows that `replacing` took out were not written again in full. Compute a key's new result from all "
            "its rows, with read(matching=keys), and not from the new ones alone."
        )
    if all(ReadRange.ENTIRE_VIEW in parts for parts in built.ranges.values()):
        yield "An UPDATE adds to the output, but the ENTIRE_VIEW that was read holds rows that it already has."
    yield "An UPDATE is right only if the new rows' result does not depend on earlier rows, and changes none."


def _outdated_results(failure: Failure, built: Built) -> Iterator[str]:
    """The job did not look at what left an input."""
    transform = failure.transform
    for name, kind in built.types.items():
        if name in transform.guards.snapshot_inputs or (
            name in built.read_removed and kind is ModificationType.UPDATED
        ):
            continue
        outdated = f"{name} was {kind}, so the results of its earlier rows may be outdated."
        if kind is ModificationType.NEW_VIEW:
            yield f"{outdated} Only a SNAPSHOT removes them."
        elif kind is not ModificationType.UPDATED:
            continue
        elif any(found.noun == "file" for found in failure.differences.values()):
            yield (
                f"{name} was UPDATED, so the results of its earlier files may be outdated. "
                "Write a SNAPSHOT, or delete the results of its removed_paths()."
            )
        elif tracks_removed_rows(transform):
            yield (
                f"{name} lost {count(built.rows_removed[name], 'row')}, but the job did not call its read_removed(). "
                "UNPROCESSED holds only what came, so the results of what went are still in the output. "
                "Add the keys of the removed rows to those that you replace."
            )
        else:
            yield f"{outdated} Write a SNAPSHOT, or replace them: see TRACK_REMOVED_ROWS."


def _second_versions(failure: Failure, complete: Outputs) -> Iterator[str]:
    """An output has an old version of a row beside the new one, in a column that a fresh build keeps unique."""
    for path, found in failure.differences.items():
        wanted, key = failure.wanted[path], _unique_column(complete[path])
        if found.missing or key is None or not isinstance(wanted, pa.Table) or key not in wanted.column_names:
            continue
        current = {row[key]: row for row in to_pylist(wanted)}
        for old in found.extra:
            new = current.get(old.get(key), old)
            if changed := [name for name in old if repr(old[name]) != repr(new.get(name))]:
                before, after = (brief({name: row.get(name) for name in changed}) for row in (old, new))
                yield (
                    f"The key {brief({key: old[key]})} moved from {before} to {after}, and its old row stayed. "
                    f"Replace by the key alone, as in replacing([{key!r}]), with no partition or other column that "
                    "may change: that finds the old row wherever it is."
                )


def _wrong_keys(failure: Failure, built: Built) -> Iterator[str]:
    """The job read the removed rows, and still left some result of theirs."""
    if not any(built.rows_removed[name] for name in built.read_removed):
        return
    if any(change.moved and change.files for change in failure.history[-1].changes):
        yield (
            "A correction moved a key to another partition or group, or out of a filter, and the result in its old "
            "place was not redone. A corrected row is in UNPROCESSED with its new values, and in read_removed() with "
            "its old ones. Replace the keys of both, also where the row's id is still there."
        )
    if all(map(_only_extra, failure.differences.values())):
        yield (
            "A key or group has no rows left, but its old result stayed. `replacing` with column names takes out only "
            "the keys of the rows that are written, and an empty group writes none. Pass it a frame of all the keys "
            "that changed, those of read_removed() included, and write even if there are no rows."
        )


def _only_extra(found: Difference) -> bool:
    return not found.missing and found.noun == "row"


def _unique_column(content: object) -> str | None:
    """The first column that tells a table's rows apart, and that is no measure."""
    if not isinstance(content, pa.Table) or len(content) < 2:
        return None
    return next((name for name in label_columns(content) if len(content[name].unique()) == len(content)), None)
