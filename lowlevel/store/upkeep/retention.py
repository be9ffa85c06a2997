"""Retention: a DELETE of old files that spares those that a consumer still needs."""

from __future__ import annotations

import secrets
import time
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import timedelta
from functools import partial

from attrs import evolve, frozen

from lowlevel.contract.consumers import check_retention_tolerated, retention_may_delete
from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import InvalidValueError, NotFoundError
from lowlevel.contract.inputs import Window
from lowlevel.contract.names import count, did_you_mean
from lowlevel.store.catalog import commits, history, removals, views
from lowlevel.store.catalog.database import Database, Session, with_pauses
from lowlevel.store.consumers import Consumer, consumers_of, processed_through
from lowlevel.store.drafts import Draft
from lowlevel.store.leases import plan_and_change
from lowlevel.store.records import Transaction

FILES_IN_A_DELETE = 50_000


@frozen
class Retention:
    """What retention deleted, or in a dry run would delete."""

    deleted: tuple[str, ...]
    """The logical paths of the deleted files."""
    spared: tuple[str, ...]
    """Files that are old enough to go, but that a consumer has not processed."""
    waiting_for: tuple[Consumer, ...]
    """The consumers that have yet to process the spared files."""
    dry_run: bool
    """Whether it was only a dry run."""
    transaction: Transaction | None = None
    """The last DELETE; None if there was nothing to delete, and in a dry run."""

    def __str__(self) -> str:
        deleted, spared = ("Would delete", "Would spare") if self.dry_run else ("Deleted", "Spared")
        summary = f"{deleted} {count(len(self.deleted), 'file')}."
        if self.spared:
            names = ", ".join(map(str, self.waiting_for))
            summary += f" {spared} {count(len(self.spared), 'file')} not yet processed by {names}."
        return summary


def retain(
    database: Database,
    dataset: str,
    branch: str,
    transactions: int | None,
    newer_than: timedelta | None,
    ignore: Collection[str],
    *,
    dry_run: bool,
) -> Retention:
    """Delete the expired files that every consumer has processed. `Dataset.retain` describes the arguments."""
    if (transactions is None) == (newer_than is None):
        raise InvalidValueError("Say what to retain: either transactions=N or newer_than=timedelta(...).")
    if transactions is not None and (not isinstance(transactions, int) or transactions < 0):
        raise InvalidValueError(f"transactions must be a whole number from 0 up, but is {transactions!r}.")
    cutoff = None if newer_than is None else cutoff_for(newer_than, "newer_than")

    def find_expired(session: Session, head: Transaction) -> Counter[int]:
        """The expired transactions, each with the number of its files that are left."""
        # Only transactions that brought files count, or each retention would push out one more.
        writes = [txn for txn in history.log(session, head, after=head.view_after) if txn.files_added]
        if cutoff is None:
            expired = {txn.id for txn in writes[::-1][transactions:]}
        else:
            expired = {txn.id for txn in writes if txn.committed_at.timestamp() <= cutoff}
        written_in = views.file_ids(session, head, Window(0, max(expired, default=0))).values()
        return Counter(txn for txn in written_in if txn in expired)

    # The whole history is read before the lock is taken. What has expired stays so, unless the branch goes back.
    with database.reading() as session:
        start = history.head(session, dataset, branch)
        expired_at_start = find_expired(session, start)

    def plan(batch: set[int], session: Session) -> Retention:
        head = history.head(session, dataset, branch)
        expired = batch if history.ancestor(session, head, start.id) else batch & find_expired(session, head).keys()
        consumers = _not_ignored(consumers_of(session, dataset, branch, inheriting=True), ignore)
        outcome = _choose(session, head, expired, consumers, dry_run=dry_run)
        check_retention_tolerated(dataset, len(outcome.deleted), [(str(each), each.options) for each in consumers])
        return outcome

    def delete(batch: set[int]) -> Retention:
        token = secrets.token_hex(16)

        def expire(session: Session, outcome: Retention) -> Retention:
            if not outcome.deleted:
                return outcome
            draft = Draft(dataset, branch, TransactionType.DELETE, deleted=outcome.deleted, by_retention=True)
            return evolve(outcome, transaction=commits.apply(session, [draft], None, token)[0])

        def has_landed(session: Session, outcome: Retention) -> bool:
            return outcome.transaction is None or commits.has_landed(session, outcome.transaction, token)

        return plan_and_change(database, [dataset], partial(plan, batch), expire, has_landed, dry_run=dry_run)

    outcomes = list(map(delete, [set(expired_at_start)] if dry_run else with_pauses(_batches(expired_at_start))))
    return Retention(
        deleted=tuple(sorted(path for each in outcomes for path in each.deleted)),
        spared=tuple(sorted(path for each in outcomes for path in each.spared)),
        waiting_for=tuple(dict.fromkeys(consumer for each in outcomes for consumer in each.waiting_for)),
        dry_run=dry_run,
        transaction=next((each.transaction for each in reversed(outcomes) if each.transaction), None),
    )


def _batches(files_by_transaction: Counter[int]) -> Iterator[set[int]]:
    """Oldest first, and at least one. A transaction's files go together."""
    batch: set[int] = set()
    files = 0
    for txn, own in sorted(files_by_transaction.items()):
        if batch and files + own > FILES_IN_A_DELETE:
            yield batch
            batch, files = set(), 0
        batch.add(txn)
        files += own
    yield batch


def cutoff_for(age: timedelta, name: str) -> float:
    """The time that lies `age` ago, in seconds since the epoch. `name` is the argument to blame in an error."""
    if not isinstance(age, timedelta) or age < timedelta(0):
        raise InvalidValueError(f"{name} must be a timedelta from zero up, but is {age!r}.")
    return time.time() - age.total_seconds()


def _not_ignored(consumers: list[Consumer], ignore: Collection[str]) -> list[Consumer]:
    unwanted = {ignore} if isinstance(ignore, str) else set(ignore)
    names = {consumer: {consumer.transform, *consumer.outputs} for consumer in consumers}
    known = set().union(*names.values())
    if unknown := sorted(unwanted - known):
        raise NotFoundError(f"No consumer is called or writes {unknown[0]!r}.{did_you_mean(unknown[0], known)}")
    return [consumer for consumer in consumers if not names[consumer] & unwanted]


def _choose(
    session: Session, head: Transaction, expired: set[int], consumers: list[Consumer], *, dry_run: bool
) -> Retention:
    window = Window(min(expired, default=1) - 1, max(expired, default=0))
    old = {file.id: file for file in views.files(session, head, window) if file.transaction in expired}
    progress = {seen: processed_through(session, head, seen) for seen in {each.seen for each in consumers}}
    # To a consumer of files, one that has lost rows is new again.
    trimmed = {
        seen: old.keys() & {each.file for each in removals.trimmed_files(session, head, seen)}
        for seen, through in progress.items()
        if through
    }
    slowest = sorted(progress.values())[:1]
    spared = {file.id for file in old.values() if not retention_may_delete(file.transaction, slowest)}
    spared.update(*trimmed.values())
    newest = max((file.transaction for file in old.values()), default=0)
    behind = {seen for seen, done in progress.items() if trimmed.get(seen) or not retention_may_delete(newest, [done])}
    return Retention(
        deleted=tuple(sorted(old[file].path for file in old.keys() - spared)),
        spared=tuple(sorted(old[file].path for file in spared)),
        waiting_for=tuple(each for each in consumers if each.seen in behind),
        dry_run=dry_run,
    )
