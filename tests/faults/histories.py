"""A seed's history, and the one operation after it that the faults strike."""

import itertools
import random
from datetime import timedelta

from lowlevel import ContractError, NotFoundError, SweptError, TransactionType, build
from tests.faults.pipeline import DATASETS, pipeline
from tests.support import delete, ids, ids_in, put, replace

OPERATIONS = ("put", "build", "compact", "retain", "rollback", "gc", "replace", "downstream", "promote", "unpromote")

# What must come just before an operation, for it to have work to do.
_LEAD_UP = {
    "put": [],
    "replace": ["append"],
    "build": ["append", "build", "replace", "put"],
    "compact": ["append", "append", "build", "replace"],
    "retain": ["append", "append", "build", "append"],
    "rollback": ["append", "build", "append", "build"],
    "downstream": ["append", "build", "replace", "append", "build"],
    "promote": ["build", "try_out"],
    "unpromote": ["build", "try_out", "promote", "build"],
    "gc": ["append", "append", "append", "compact_raw", "delete", "replace", "build"],
}
_STEPS = [*OPERATIONS, "append", "append", "build", "branch", "try_out"]


class History:
    """Each step makes its choices from the store as it stands, and returns the action, which can be run on any copy."""

    def __init__(self, seed):
        self.operation = OPERATIONS[seed % len(OPERATIONS)]
        self._random = random.Random(seed)
        self._numbers = itertools.count(1)
        self.pipeline = pipeline(limit=self._random.choice([None, None, 2]))
        self._steps = ["append", *self._random.choices(_STEPS, k=self._random.randrange(8)), *_LEAD_UP[self.operation]]

    def play(self, store):
        """Commit the history, and return the operation to strike."""
        for step in self._steps:
            getattr(self, f"_{step}")(store)(store)
        return getattr(self, f"_{self.operation}")(store)

    def _new_files(self):
        return {f"{next(self._numbers)}.parquet": self._new_rows() for _ in range(self._random.choice([1, 1, 2]))}

    def _new_rows(self):
        return ids(*itertools.islice(self._numbers, self._random.randint(1, 3)))

    def _append(self, store, kind=TransactionType.APPEND, replacing=()):
        files = self._new_files() | {path: self._new_rows() for path in replacing}
        return lambda store: put(store.dataset("/raw"), files, kind)

    def _replace(self, store):
        there, new = ids_in(store.dataset("/raw")), self._new_rows()
        keys = ids(*self._random.sample(there, min(2, len(there))), *ids_in(new))
        return lambda store: replace(store.dataset("/raw"), new, keys)

    def _delete(self, store):
        paths = self._some_file(store)
        return lambda store: delete(store.dataset("/raw"), *paths)

    def _put(self, store):
        kind = self._random.choice([*TransactionType, TransactionType.APPEND, TransactionType.APPEND])
        if kind is TransactionType.DELETE:
            return self._delete(store)
        return self._append(store, kind, self._some_file(store) if kind is TransactionType.UPDATE else ())

    def _some_file(self, store):
        files = store.dataset("/raw").files()
        return self._random.sample(files, min(1, len(files)))

    def _build(self, store):
        return lambda store, **options: build(store, self.pipeline, **options)

    def _compact(self, store):
        path = self._random.choice([path for path in DATASETS[:3] if store.dataset(path).exists()])
        return lambda store: store.dataset(path).compact()

    def _compact_raw(self, store):
        return lambda store: store.dataset("/raw").compact()

    def _retain(self, store):
        keep = self._random.randint(0, 2)
        consumers = [consumer.transform for consumer in store.dataset("/raw").consumers()]
        return lambda store: store.dataset("/raw").retain(transactions=keep, ignore=consumers)

    def _rollback(self, store):
        path = self._random.choice([path for path in ("/raw", "/rows", "/rows") if store.dataset(path).exists()])
        dataset = store.dataset(path)
        target = dataset.log()[-2:][0].id
        together = path != "/raw" and self._random.random() < 0.7
        try:
            dataset.rollback(target, together=together, dry_run=True, force=True)
        except (SweptError, NotFoundError):
            target, together = dataset.head().id, False
        return lambda store: store.dataset(path).rollback(target, together=together, force=True)

    def _gc(self, store):
        return lambda store: store.gc(older_than=timedelta(0))

    def _branch(self, store):
        name = f"branch-{next(self._numbers)}"
        return lambda store: store.dataset("/raw").create_branch(name)

    def _downstream(self, store):
        raw = store.dataset("/raw")
        target = raw.log()[-3:][0].id
        try:
            raw.rollback(target, downstream=True, dry_run=True, force=True)
        except SweptError:
            target = raw.head().id
        return lambda store: store.dataset("/raw").rollback(target, downstream=True, force=True)

    def _try_out(self, store):
        files = self._new_files()

        def try_out(store):
            if "dev" in store.branches():
                store.delete_branch("dev")
            put(store.dataset("/raw", "dev"), files)
            build(store, self.pipeline, branch="dev")

        return try_out

    def _promote(self, store):
        return self._unless_refused(store, lambda store, **options: store.promote("dev", **options))

    def _unpromote(self, store):
        return self._unless_refused(store, lambda store, **options: store.undo_promotion("dev", **options))

    def _unless_refused(self, store, action):
        try:
            action(store, dry_run=True)
        except (ContractError, NotFoundError, SweptError):
            return lambda store: None
        return action
