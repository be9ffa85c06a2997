"""Makes a failing history as short as it can be while it still fails."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator

import attrs
import pyarrow as pa

from lowlevel.testing.histories import History, InputChange, Step, at_once, row_texts, views
from lowlevel.testing.runner import Failure


def shrink(failure: Failure, retry: Callable[[History], Failure | None], seconds: float) -> Failure:
    """Steps go first, then files, then rows, so that what is found within `seconds` is what helps most."""
    deadline = time.monotonic() + seconds
    before = None
    while before is not failure:
        before = failure
        for reductions in (_fewer_steps, _fewer_files, _fewer_rows):
            tried = 0
            while time.monotonic() < deadline:
                candidate = next(itertools.islice(reductions(failure.history), tried, None), None)
                if candidate is None:
                    break
                playable = _playable(candidate)
                smaller = retry(playable) if playable else None
                if smaller and (smaller.error is None) == (failure.error is None):
                    failure = smaller
                else:
                    tried += 1
    return failure


def _fewer_steps(history: History) -> Iterator[History]:
    # Most bugs show in one step from the right state, however that state came about.
    for start in range(len(history) - 1, 1, -1):
        yield (at_once(views(history[:start])), *history[start:])
    for index in range(1, len(history)):
        yield history[:index] + history[index + 1 :]
    for change in _changes(history[1:]):
        yield _edited(history, {change: None})


def _fewer_files(history: History) -> Iterator[History]:
    changes = _changes(history)
    for dataset, path in dict.fromkeys((change.dataset, path) for change in changes for path in change.files):
        holders = [change for change in changes if change.dataset == dataset and path in change.files]
        rests = {change: {name: data for name, data in change.files.items() if name != path} for change in holders}
        kept = {old: attrs.evolve(old, files=rest) for old, rest in rests.items() if rest or old.kind == "correct"}
        yield _edited(history, dict.fromkeys(holders) | kept)


def _fewer_rows(history: History) -> Iterator[History]:
    tables = [
        (change, path, data)
        for change in _changes(history)
        for path, data in change.files.items()
        if isinstance(data, pa.Table) and change.kind != "delete"
    ]
    # No file is emptied: a report about files without rows would hide what matters.
    longest = max((len(table) for _, _, table in tables), default=0)
    for size in (1 << power for power in reversed(range(longest.bit_length()))):
        for change, path, table in tables:
            for start in range(0, len(table), size) if len(table) > size else ():
                rest = pa.concat_tables([table.slice(0, start), table.slice(start + size)])
                yield _edited(history, {change: attrs.evolve(change, files={**change.files, path: rest})})


def _changes(history: History) -> list[InputChange]:
    return [change for step in history for change in step.changes]


def _edited(history: History, edits: dict[InputChange, InputChange | None]) -> History:
    steps = [Step(tuple(filter(None, (edits.get(old, old) for old in step.changes))), step.force) for step in history]
    return (steps[0], *(step for step in steps[1:] if step.changes or step.force))


def _playable(history: History) -> History | None:
    """The history with each correction cut down to the rows that are there; None if it names a file that is not."""
    view = views(history[:1])
    edits: dict[InputChange, InputChange | None] = {}
    for change in _changes(history[1:]):
        if change.dataset not in view:
            return None
        present = {path in view[change.dataset] for path in change.files}
        if change.kind != "snapshot" and present - {change.kind not in ("append", "correct")}:
            return None
        if change.removed is not None:
            held = {text for rows in view[change.dataset].values() for text in row_texts(rows)}
            removed = change.removed.filter([text in held for text in row_texts(change.removed)])
            # Without them it would be an append, which may be a kind that the author left out.
            if not len(removed):
                return None
            edits[change] = attrs.evolve(change, removed=removed)
        view = views([at_once(view), Step((change,))])
    return _edited(history, edits)
