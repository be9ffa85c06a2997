"""Errors and warnings for commands whose user may have meant something else."""

from __future__ import annotations

import shlex

from lowlevel.cli.terminal import say
from lowlevel.contract.baselines import resets_baseline
from lowlevel.contract.errors import NotFoundError
from lowlevel.contract.names import did_you_mean
from lowlevel.store.records import DEFAULT_BRANCH, Transaction
from lowlevel.store.store import Store


def require_branch(store: Store, branch: str) -> None:
    """For a command that has nothing to work on without this branch."""
    known = store.branches()
    if known and branch not in known:
        hint = did_you_mean(branch, known) or f" The store has: {', '.join(known)}."
        raise NotFoundError(f"No dataset has the branch {branch!r}.{hint}")


def say_if_output_was_reset(store: Store, written: Transaction | None) -> None:
    """Warn if this transaction, made outside a build, has reset a transform's baseline."""
    if written is None or written.last_job is None:
        return
    with store.reader() as reader:
        [job] = reader.jobs([written.last_job]).values()
    if not resets_baseline(written.delete_cause, job.options or frozenset()):
        return
    unless = ", unless it tolerates this delete" if written.delete_cause and job.options is None else ""
    undo = ["lowlevel", "rollback", written.dataset, str(written.parent)]
    undo += [] if written.branch == DEFAULT_BRANCH else ["--branch", written.branch]
    say(
        f"{written.dataset} is an output of {job.transform}, and this resets it{unless}: its next build will see every "
        f"input as NEW_VIEW, and may overwrite this change. To undo it: {shlex.join(undo)}",
        fg="yellow",
    )
