"""What a command tells of the store, where its user may have meant something else."""

from __future__ import annotations

import shlex

from lowlevel.cli.project import current_project
from lowlevel.cli.terminal import say, warn
from lowlevel.contract.changes import tolerates
from lowlevel.contract.errors import NotFoundError
from lowlevel.contract.names import did_you_mean
from lowlevel.store.catalog import history
from lowlevel.store.records import DEFAULT_BRANCH, Transaction
from lowlevel.store.store import Store


def require_branch(store: Store, branch: str) -> None:
    """For a command that has nothing to work on without this branch."""
    known = _branches(store)
    if known and branch not in known:
        hint = did_you_mean(branch, known) or f" The store has: {', '.join(known)}."
        raise NotFoundError(f"No dataset has the branch {branch!r}.{hint}")


def warn_of_unknown_branches(store: Store, *branches: str) -> None:
    """For a command that falls back to another branch, or starts this one."""
    named = [branch for branch in dict.fromkeys(branches) if branch != DEFAULT_BRANCH]
    known = _branches(store) if named else []
    for branch in named:
        if branch not in known:
            warn(f"No dataset has the branch {branch!r} yet.{did_you_mean(branch, known)}")


def say_if_output_was_reset(written: Transaction | None) -> None:
    """Tell if this transaction, made outside a build, has cost a transform its baseline."""
    if written is None or written.last_job is None:
        return
    with current_project().store() as store, store.database.reading() as session:
        job = history.job(session, written.last_job)
    if written.delete_cause and job.options and tolerates(job.options, written.delete_cause):
        return
    unless = ", unless it tolerates this delete" if written.delete_cause and job.options is None else ""
    undo = ["lowlevel", "rollback", written.dataset, str(written.parent)]
    undo += [] if written.branch == DEFAULT_BRANCH else ["--branch", written.branch]
    say(
        f"{written.dataset} is an output of {job.transform}, and this resets it{unless}: its next build will see every "
        f"input as NEW_VIEW, and may overwrite this change. To undo it: {shlex.join(undo)}",
        fg="yellow",
    )


def _branches(store: Store) -> list[str]:
    with store.database.reading() as session:
        return sorted({head.branch for head in history.all_heads(session)})
