"""The checks that a job has made so far."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import suppress

from attrs import evolve

from lowlevel import engines
from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.names import check_text
from lowlevel.contract.outcomes import Check

SAMPLE_ROWS = 5
_MAX_NAME_BYTES = 200


class Checks:
    """Their results, in the order in which they were first made."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._results: dict[tuple[str, bool], Check] = {}

    @property
    def results(self) -> tuple[Check, ...]:
        """One for each name."""
        with self._lock:
            return tuple(self._results.values())

    def make(self, name: str, offenders: object, *, warn: bool) -> Check:
        """Evaluate a check. One that is made again, as for each batch of a stream, adds to its count."""
        check_text(name, "check name", _MAX_NAME_BYTES)
        if engines.frame_class(type(offenders)) is None:
            raise TransformTypeError(
                f"The check {name!r} takes a frame of the rows that break it, but got {type(offenders).__name__}."
            )
        total, first_rows = engines.entry_for(offenders).load().count_rows(offenders, SAMPLE_ROWS)
        sample: tuple[Mapping[str, object], ...] = ()
        # A value that Python cannot hold, such as a date after the year 9999, must not turn a warning into a failure.
        with suppress(Exception):
            sample = tuple(first_rows()) if total else ()
        check = Check(name, total, warn, sample)
        with self._lock:
            before = self._results.get((name, warn), Check(name, 0, warn))
            together = (before.sample + sample)[:SAMPLE_ROWS]
            self._results[name, warn] = evolve(check, count=before.count + total, sample=together)
        return check
