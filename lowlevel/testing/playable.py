"""Which histories a chain's declarations allow."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import attrs

from lowlevel.contract.changes import tolerates
from lowlevel.contract.enums import IncrementalOptions, Removal
from lowlevel.declare.transforms import Transform
from lowlevel.testing.chains import Chain
from lowlevel.testing.corrections import generate_corrections
from lowlevel.testing.histories import Content, History, generate


def tolerates_deletes(transform: Transform) -> bool:
    """Whether it keeps the results of files that a user deletes."""
    return tolerates(transform.options, Removal.USER_DELETE)


def tracks_removed_rows(transform: Transform) -> bool:
    """Whether it may call `read_removed()`."""
    return IncrementalOptions.TRACK_REMOVED_ROWS in transform.options


@attrs.frozen
class Histories:
    """The histories of one run of `verify`. Each round has one that changes files, and one that corrects rows."""

    chain: Chain
    samples: Mapping[str, Content]
    seed: int
    changes: Collection[str]
    fixed: Collection[str]

    def of_files(self, turn: int) -> History:
        """A round's history of files that come, change and go."""
        return generate(
            self.samples,
            seed=f"{self.seed}/{turn}",
            changes=self._kinds(),
            fixed=self._unchanging(),
            delete_last=any(map(tolerates_deletes, self.chain.transforms)),
            turn=turn,
        )

    def of_rows(self, turn: int) -> History:
        """A round's history of replaced rows and new columns, which may be empty."""
        return generate_corrections(
            self.samples,
            seed=f"{self.seed}/{turn}/rows",
            changes=self._kinds(),
            fixed=self._unchanging(),
            tracks_removed_rows=any(map(tracks_removed_rows, self.chain.transforms)),
            turn=turn,
        )

    def _kinds(self) -> set[str]:
        """The chosen kinds, less those that would fail a job with `require_incremental` by design."""
        kinds = {self.changes} if isinstance(self.changes, str) else set(self.changes)
        for guarded in (each for each in self.chain.transforms if each.guards.require_incremental):
            # A rebuild upstream reaches it as a NEW_VIEW.
            involved = self.chain.leading_to(guarded.output_paths[0]).transforms
            kinds.discard("snapshot")
            if not all(IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE in each.options for each in involved):
                kinds.discard("schema")
            if not all(map(tracks_removed_rows, involved)):
                kinds -= {"replace", "correct", "remove", "move"}
                if not all(map(tolerates_deletes, involved)):
                    kinds.discard("delete")
        return kinds

    def _unchanging(self) -> set[str]:
        chain = self.chain
        lookups = (each.inputs[name].path for each in chain.transforms for name in each.guards.snapshot_inputs)
        return {*self.fixed, *(source for path in lookups for source in chain.sources(path))}
