"""Seeded histories: the ways in which a transform's sample inputs might arrive, change and go away."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import Literal, TypeAlias

import attrs
import pyarrow as pa

from lowlevel.contract.errors import InvalidValueError
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.engines.arrow.values import canonical_text
from lowlevel.testing.repeats import Group, repeats

Content: TypeAlias = "pa.Table | Mapping[str, bytes]"
"""What a dataset holds: a pyarrow Table, or plain files as `{logical path: bytes}`."""

Files: TypeAlias = "Mapping[str, pa.Table | bytes]"

CHANGES = (
    *("append", "late", "resend", "empty", "force", "replace", "delete", "snapshot"),
    *("correct", "remove", "move", "schema"),
)
"""The kinds of change that `verify` plays.

They are append, late, resend, empty, force, replace, delete, snapshot, correct, remove, move and schema.
"""


@attrs.frozen(eq=False)
class InputChange:
    """One transaction on one input. A delete's `files` are the ones that it takes out."""

    dataset: str
    kind: Literal["snapshot", "append", "update", "delete", "correct"]
    files: Files
    removed: pa.Table | None = None
    """The rows that a correction takes out."""
    moved: str | None = None
    """The column in which a correction's rows have another row's value, if they do."""

    @property
    def keys(self) -> pa.Table:
        """A correction's keys. They are whole rows, since nothing says which columns are the table's key."""
        return pa.concat_tables([self.removed, *self.files.values()])

    def rows_left(self, rows: pa.Table) -> pa.Table:
        """What a correction leaves of some rows: the same object, if it leaves all."""
        keys = set(row_texts(self.keys))
        stay = [text not in keys for text in row_texts(rows)]
        return rows if all(stay) else rows.filter(stay)


@attrs.frozen(eq=False)
class Step:
    """Some transactions, and then one build."""

    changes: tuple[InputChange, ...] = ()
    force: bool = False


History: TypeAlias = tuple[Step, ...]


def generate(
    inputs: Mapping[str, Content],
    *,
    seed: int | str = 0,
    changes: Collection[str] = CHANGES,
    fixed: Collection[str] = (),
    delete_last: bool = False,
    turn: int = 0,
) -> History:
    """A history in which each of `changes` happens to every input on its own. Every row and byte comes from `inputs`.

    The kinds that replace rows or change columns are left to `generate_corrections`.

    An input in `fixed` is whole from the start, and is only ever written again as it was. With `delete_last` one input
    loses a file, near the end, so that a transform which tolerates deletes has one right result at every step.

    Rows that repeat a key come in different builds. Where rows may be late, each `turn` brings them in another order.
    """
    if unknown := set(changes) - set(CHANGES):
        raise InvalidValueError(f"{min(unknown)!r} is not a kind of change. The kinds are {', '.join(CHANGES)}.")
    rng = random.Random(seed)
    late = "late" in changes
    feeds = [_InputFeed(path, content, rng, late=late, turn=turn) for path, content in sorted(inputs.items())]
    changing = [feed for feed in feeds if feed.dataset not in fixed]
    rng.shuffle(changing)
    steps = [Step(tuple(feed.begin(whole=feed not in changing or not _appends(changes)) for feed in feeds))]

    def play(*made: InputChange | None) -> None:
        if any(made):
            steps.append(Step(tuple(filter(None, made))))

    def append(feed: _InputFeed, share: float, parts: int = 1) -> InputChange | None:
        return feed.append(share, parts) if _appends(changes) else None

    for feed in changing:
        play(append(feed, rng.uniform(0.3, 0.6)))
    if _appends(changes):
        play(*(change for feed in changing for change in feed.append_twice(0.75 if delete_last else 1)))

    events = [(kind, feed) for kind in ("resend", "replace", "delete", "snapshot") for feed in changing]
    events = [(kind, feed) for kind, feed in events if not (kind == "delete" and delete_last)]
    events += [("snapshot", feed) for feed in feeds if feed not in changing]
    events += [(kind, rng.choice(changing or feeds)) for kind in ("force", "empty") if feeds]
    rng.shuffle(events)
    for kind, feed in events:
        if kind not in changes:
            continue
        if feed in changing and feed.is_mostly_one_file:
            play(append(feed, 1, parts=2))
        if kind == "force":
            steps.append(Step(force=True))
        elif kind == "snapshot" and feed not in changing:
            play(feed.begin(whole=True))
        else:
            play(getattr(feed, kind)())
    if delete_last and "delete" in changes and changing:
        play(changing[0].delete(permanently=True))
        changing = changing[:1]
    # Appends come last, to check that an incremental build works after a rebuild.
    while any(rest := [append(feed, 1) for feed in changing]):
        play(*rest)
    return tuple(steps)


def views(steps: Iterable[Step]) -> dict[str, Files]:
    """Each input's files after `steps`."""
    result: dict[str, Files] = {}
    tables: dict[str, pa.Table] = {}
    for change in (change for step in steps for change in step.changes):
        before = {} if change.kind == "snapshot" else result.get(change.dataset, {})
        if change.kind == "correct":
            left = {path: change.rows_left(rows) for path, rows in before.items()}
            before = {path: rows for path, rows in left.items() if len(rows) or rows is before[path]}
        kept = {path: data for path, data in before.items() if path not in change.files}
        result[change.dataset] = kept if change.kind == "delete" else {**kept, **change.files}
        tables.update((change.dataset, data) for data in change.files.values() if isinstance(data, pa.Table))
    # A table that has lost its last file still has its columns.
    return result | {path: {"empty.parquet": table.slice(0, 0)} for path, table in tables.items() if not result[path]}


def at_once(files: Mapping[str, Files]) -> Step:
    """The step that brings these files in one snapshot of each input."""
    return Step(tuple(InputChange(dataset, "snapshot", view) for dataset, view in files.items()))


def content_of(files: Files) -> Content:
    """What a dataset with these files holds."""
    tables = [data for data in files.values() if isinstance(data, pa.Table)]
    return pa.concat_tables(tables, promote_options="default") if tables else files


def has_column(files: Files, prefix: str) -> bool:
    """Whether one of these files has a column whose name begins so."""
    tables = (data for data in files.values() if isinstance(data, pa.Table))
    return any(name.startswith(prefix) for table in tables for name in table.column_names)


def row_texts(rows: pa.Table) -> list[str]:
    """A text for each row, which is the same for rows that match each other as keys."""
    return list(map(canonical_text, to_pylist(rows)))


def _appends(changes: Collection[str]) -> bool:
    return "append" in changes or "late" in changes


class _InputFeed:
    """Splits one input's sample into transactions. A unit is the index of one of its rows or plain files."""

    def __init__(self, dataset: str, content: Content, rng: random.Random, *, late: bool, turn: int) -> None:
        self.dataset = dataset
        self._content = content
        self._names = None if isinstance(content, pa.Table) else sorted(content)
        self._rng = rng
        self._order = list(range(len(content)))
        self._keys = repeats(content, len(content), turn) if isinstance(content, pa.Table) else []
        if late:
            rng.shuffle(self._order)
            self._order = _spread(self._order, self._keys, turn)
        self._view: dict[str, list[int]] = {}
        self._parts = 0

    @property
    def is_mostly_one_file(self) -> bool:
        """Whether the other files are too small to show what a change to the largest does to them."""
        sizes = sorted(map(len, self._view.values()))
        return 5 * sum(sizes[:-1]) < len(self._order)

    def begin(self, *, whole: bool) -> InputChange:
        self._view = {}
        units = sorted(self._order) if whole else self._next(self._order, self._rng.uniform(0.2, 0.5))
        return self._change("snapshot", self._as_files(units, parts=2))

    def append(self, share: float, parts: int) -> InputChange | None:
        units = self._next(self._absent(), share)
        return self._change("append", self._as_files(units, parts)) if units else None

    def append_twice(self, share: float) -> list[InputChange]:
        """Two transactions for one build."""
        units = self._next(self._absent(), share)
        first = _share(units, 0.4)
        return [self._change("append", self._as_files(part)) for part in (first, units[len(first) :]) if part]

    def empty(self) -> InputChange:
        return self._change("append", self._as_files([]))

    def resend(self) -> InputChange | None:
        present = [unit for units in self._view.values() for unit in units]
        if self._names is not None or not present:
            return None
        self._rng.shuffle(present)
        return self._change("append", self._as_files(_share(present, 0.7)))

    def replace(self) -> InputChange | None:
        """A corrected file: some of its rows stay, some go, and others come."""
        if (path := self._largest()) is None:
            return None
        old, absent = self._view[path], self._absent()
        if self._names is None:
            return self._change("update", {path: old[: len(old) // 2] + _share(absent, 0.5)})
        suffix = PurePosixPath(path).suffix
        alike = [unit for unit in absent + self._order if unit not in old and self._names[unit].endswith(suffix)]
        return self._change("update", {path: alike[:1] or old})

    def delete(self, *, permanently: bool = False) -> InputChange | None:
        if (path := self._largest()) is None:
            return None
        if permanently:
            gone = {*self._view[path], *([self._names.index(path)] if self._names else [])}
            self._order = [unit for unit in self._order if unit not in gone]
        return InputChange(self.dataset, "delete", {path: self._data(self._view.pop(path))})

    def snapshot(self) -> InputChange:
        """A new view that shares some rows with the old one, and lacks others."""
        chosen = set(self._rng.sample(self._order, len(_share(self._order, 0.6))))
        self._view = {}
        return self._change("snapshot", self._as_files([unit for unit in self._order if unit in chosen], parts=2))

    def _next(self, units: list[int], share: float) -> list[int]:
        """The first share of `units`, cut short where it would bring all the repeats of some key in one build."""
        batch = _share(units, share)
        for groups in self._keys:
            places = {unit: index for index, unit in enumerate(batch)}
            if all(unit in places for group in groups for unit in group):
                batch = batch[: min(max(map(places.__getitem__, group)) for group in groups)]
        return batch

    def _absent(self) -> list[int]:
        present = {unit for units in self._view.values() for unit in units}
        return [u for u in self._order if u not in present and not (self._names and self._names[u] in self._view)]

    def _largest(self) -> str | None:
        return max(self._view, key=lambda path: (len(self._view[path]), self._rng.random()), default=None)

    def _as_files(self, units: list[int], parts: int = 1) -> dict[str, list[int]]:
        if self._names is not None:
            return {self._names[unit]: [unit] for unit in units}
        cut = round(len(units) * self._rng.uniform(0.35, 0.65)) if parts > 1 and len(units) > 1 else 0
        pieces = [units[:cut], units[cut:]] if cut else [units]
        self._parts += len(pieces)
        return {
            f"part-{number:02}.parquet": piece for number, piece in enumerate(pieces, self._parts - len(pieces) + 1)
        }

    def _change(self, kind: Literal["snapshot", "append", "update"], files: dict[str, list[int]]) -> InputChange:
        self._view |= {path: units for path, units in files.items() if units}
        return InputChange(self.dataset, kind, {path: self._data(units) for path, units in files.items()})

    def _data(self, units: list[int]) -> pa.Table | bytes:
        if self._names is not None:
            return self._content[self._names[units[0]]]
        table: pa.Table = self._content
        return table.take(pa.array(units, pa.int64()))


def _spread(order: list[int], keys: list[list[Group]], turn: int) -> list[int]:
    """Move rows that share a key far apart: a third of the groups in the sample's order, and a third against it."""
    places: dict[int, float] = {}
    for groups in keys:
        for number, group in enumerate(groups, turn):
            if number % 3 < 2 and places.keys().isdisjoint(group):
                in_order = group[::-1] if number % 3 else group
                places |= {unit: index / (len(group) - 1) for index, unit in enumerate(in_order)}
    places = {unit: (index + 0.5) / len(order) for index, unit in enumerate(order)} | places
    return sorted(order, key=places.__getitem__)


def _share(units: list[int], share: float) -> list[int]:
    return units[: max(1, round(len(units) * share))]
