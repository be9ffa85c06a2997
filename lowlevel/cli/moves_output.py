"""What a rollback or a promotion did, in the terminal."""

from __future__ import annotations

import shlex
from collections.abc import Iterable

from lowlevel.cli.terminal import say
from lowlevel.store.consumers import Consumer
from lowlevel.store.promoting import Promotion
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.rolling_back import Move, Rollback


def show_rollback(outcome: Rollback, branch: str, *, dry_run: bool) -> None:
    """Print the moves, and what the next build will not do incrementally."""
    will = "would" if dry_run else "will"
    _show_moves(outcome.moves, branch, dry_run=dry_run)
    for dataset in outcome.removed:
        say(f"{'Would take' if dry_run else 'Took'} {dataset} off {branch}.")
    _show_new_views(outcome.new_view_for, will)
    if outcome.left_behind:
        say(
            f"{', '.join(outcome.left_behind)} {will} stay, so the transform that writes them all {will} see every "
            "input as NEW_VIEW. --together keeps it incremental.",
            fg="yellow",
        )
    for dataset in outcome.not_undone:
        say(
            f"{dataset} {will} keep what was built from the undone transactions, as it has no earlier version or gc "
            "has freed that. Build it with --snapshot.",
            fg="yellow",
        )


def show_promotion(outcome: Promotion, branch: str, *, dry_run: bool) -> None:
    """Print master's moves, and the consumers that will start over."""
    _show_moves(outcome.moves, DEFAULT_BRANCH, dry_run=dry_run)
    for head in outcome.created:
        say(f"{'Would add' if dry_run else 'Added'} {head.dataset} to {DEFAULT_BRANCH} at transaction {head.id}.")
    if not outcome.moves and not outcome.created:
        say(f"Nothing to promote: {DEFAULT_BRANCH} has all of {branch}.")
    elif not dry_run:
        name = shlex.quote(branch)
        say(f"To undo it: lowlevel promote {name} --undo", dim=True)
        say(f"To remove the branch: lowlevel branch --delete {name} --all", dim=True)
    _show_new_views(outcome.new_view_for, "would" if dry_run else "will")


def _show_moves(moves: Iterable[Move], branch: str, *, dry_run: bool) -> None:
    for move in moves:
        name = move.after.dataset if branch == DEFAULT_BRANCH else f"{move.after.dataset} on {branch}"
        if move.before == move.after:
            say(f"{name} is already at transaction {move.after.id}, and stays there.")
        else:
            say(f"{'Would move' if dry_run else 'Moved'} {name} from transaction {move.before.id} to {move.after.id}.")


def _show_new_views(consumers: Iterable[Consumer], will: str) -> None:
    for consumer in consumers:
        say(f"{consumer} {will} see {consumer.seen.dataset} as NEW_VIEW.", fg="yellow")
