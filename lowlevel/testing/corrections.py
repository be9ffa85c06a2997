"""Seeded histories in which a table's rows are replaced, and its columns change."""

from __future__ import annotations

import random
from collections.abc import Collection, Mapping

import pyarrow as pa

from lowlevel.testing.histories import Content, History, InputChange, Step, row_texts
from lowlevel.testing.repeats import label_columns

ADDED_COLUMN = "verify_added"
"""How the name of the column that a `schema` change adds begins."""

_MOVES = 3
_PAIRS_TRIED = 20


def generate_corrections(
    inputs: Mapping[str, Content],
    *,
    seed: int | str,
    changes: Collection[str],
    fixed: Collection[str] = (),
    tracks_removed_rows: bool = True,
    turn: int = 0,
) -> History:
    """A history in which `correct`, `remove`, `move` and `schema` happen to every table on its own; empty if none can.

    Where nothing tracks removed rows, every correction ends in a rebuild, so a shorter history tells as much.
    """
    rng = random.Random(seed)
    tables = {
        path: _Table(path, content, rng, late="late" in changes)
        for path, content in sorted(inputs.items())
        if isinstance(content, pa.Table) and path not in fixed and len(content) > 1
    }
    made: list[InputChange | None] = []

    def play(table: _Table, change: InputChange | None) -> None:
        made.extend([change, table.restore() if tracks_removed_rows and table.is_depleted else None])

    for table in tables.values() if "correct" in changes else ():
        play(table, table.correct())
    for table in tables.values() if "remove" in changes else ():
        play(table, table.remove())
    for table in tables.values() if "move" in changes and tracks_removed_rows else ():
        for column in table.columns_to_move(turn):
            play(table, table.move(column))
    for number, table in enumerate(tables.values(), 1) if "schema" in changes else ():
        # The last rows may contradict moved ones. Each input has its own name, or a join would have the column twice.
        made += [table.restore() if table.has_moved else None, table.add_column(f"{ADDED_COLUMN}_{number}")]
    if not any(made):
        return ()
    first = (tables[path].first if path in tables else whole(path, content) for path, content in inputs.items())
    return (Step(tuple(first)), *(Step((change,)) for change in made if change))


def whole(dataset: str, content: Content) -> InputChange:
    """The snapshot of all of a sample."""
    return InputChange(dataset, "snapshot", {"all.parquet": content} if isinstance(content, pa.Table) else content)


class _Table:
    """Corrects one input. Most of its sample is there at first, some comes as a correction, and the rest comes last."""

    def __init__(self, dataset: str, sample: pa.Table, rng: random.Random, *, late: bool) -> None:
        self._dataset = dataset
        self._rng = rng
        self._parts = 0
        self.has_moved = False
        size = len(sample)
        rows = sample.take(rng.sample(range(size), size)) if late else sample
        start, end = int(size * 0.65), int(size * 0.9)
        self._present, self._corrections, self._last = rows[:start], rows[start:end], rows[end:]
        self._full = rows[:end]
        halves = (rows[: start // 2], rows[start // 2 : start])
        self.first = InputChange(dataset, "snapshot", {self._new_path(): half for half in halves if len(half)})

    def correct(self) -> InputChange:
        """Some rows go, and others come."""
        size = len(self._present)
        return self._replace(self._present.take(self._rng.sample(range(size), max(1, size // 3))), self._corrections)

    def remove(self) -> InputChange | None:
        """All rows but one go. However a transform groups them, that empties every group but one."""
        texts = row_texts(self._present)
        if len(set(texts)) < 2:
            return None
        kept = self._rng.choice(texts)
        return self._replace(self._present.filter([text != kept for text in texts]), self._present[:0])

    @property
    def is_depleted(self) -> bool:
        """Whether too few rows are left to show what a change does."""
        return 0 < 2 * len(self._present) < len(self._full)

    def restore(self) -> InputChange:
        """All rows come back as the sample has them."""
        self.has_moved = False
        return self._replace(self._present, self._full)

    def columns_to_move(self, turn: int) -> list[str]:
        """The column that is most like an id, and others, which take turns."""
        names = label_columns(self._full)
        values = {name: len(self._full[name].unique()) for name in names}
        ranked = sorted((name for name in names if values[name] > 1), key=lambda name: -values[name])
        first, others = ranked[:1], [name for name in names if name in ranked[1:]]
        start = turn * (_MOVES - 1) % max(1, len(others))
        return (first + others[start:] + others[:start])[:_MOVES]

    def move(self, column: str) -> InputChange | None:
        """The rows with one value of a column go, and those with another value take that one.

        In an id, that gives a key all the other values of another row. In a partition column, it moves keys to another
        partition. Since it only renames a value, what was unique stays so, and what depended on a column still does.
        """
        rows = self._present
        cells = {name: row_texts(rows.select([name])) for name in rows.column_names}
        values = cells[column]
        if len(set(values)) < 2:
            return None
        pairs = [
            (one, self._rng.choice([index for index, value in enumerate(values) if value != values[one]]))
            for one in self._rng.choices(range(len(rows)), k=_PAIRS_TRIED)
        ]
        gives, takes = max(pairs, key=lambda pair: sum(each[pair[0]] != each[pair[1]] for each in cells.values()))
        self.has_moved = True
        moved = rows.filter([value == values[takes] for value in values])
        moved = moved.set_column(rows.column_names.index(column), column, rows[column].take([gives] * len(moved)))
        return self._replace(rows.filter([value in (values[gives], values[takes]) for value in values]), moved, column)

    def add_column(self, name: str) -> InputChange:
        """An append of rows that have one more column."""
        rows = self._last.append_column(name, pa.repeat(1, len(self._last)))
        return InputChange(self._dataset, "append", {self._new_path(): rows})

    def _replace(self, gone: pa.Table, new: pa.Table, moved: str | None = None) -> InputChange:
        change = InputChange(self._dataset, "correct", {self._new_path(): new} if len(new) else {}, gone, moved)
        self._present = pa.concat_tables([change.rows_left(self._present), new])
        return change

    def _new_path(self) -> str:
        self._parts += 1
        return f"part-{self._parts:02}.parquet"
