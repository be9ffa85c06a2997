"""The state machine's steps that move or compare whole branches."""

from collections import Counter

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from lowlevel import ContractError, NotFoundError, SweptError
from tests.contract import model
from tests.support import ids_in

OUTPUTS = ("/out", "/out2")
BRANCHES = st.sampled_from(["master", "master", "master", "dev"])
has_dev = precondition(lambda self: self.on("dev"))


class BranchMoves:
    promoted = None
    """Master's old and new head in each dataset of the last promotion."""

    def on(self, branch):
        return {path: node for (path, name), node in self.heads.items() if name == branch}

    def is_swept(self, node):
        return bool(node and model.rows_of(node.files) & self.swept)

    @rule(branch=BRANCHES, back=st.integers(1, 4))
    def rollback_downstream(self, branch, back):
        if ("/in", branch) in self.heads:
            target, roll = self.visited["/in", branch][-back:][0], self.store.dataset("/in", branch).rollback
            self.go_back(branch, {"/in": target}, lambda force: roll(target.id, downstream=True, force=force))

    @rule(branch=BRANCHES)
    def undo_a_built_batch(self, branch):
        self.build_plainly(branch)
        self.append(branch, 1)
        self.build_plainly(branch)
        self.rollback_downstream(branch, 2)

    def go_back(self, branch, named, call, let_go=None):
        """Check a move to these targets, which takes the outputs along."""
        targets, stuck = dict(named), []
        for path in (path for path in OUTPUTS if "/in" in named and path not in named):
            head = self.head(path, branch)
            if (path, branch) in self.heads or model.before_undone(head, self.heads["/in", branch]) is head:
                target = model.before_undone(head, named["/in"])
                if target is not head and (target is None or self.is_swept(target)):
                    stuck.append(path)
                elif target is not head:
                    targets[path] = target
        meant = let_go or {"/in": self.heads["/in", branch]}
        undone = [
            node
            for path, target in targets.items()
            for node in model.only_in(self.head(path, branch), target, meant.get(path))
        ]
        if any(map(self.is_swept, named.values())):
            with pytest.raises(SweptError):
                call(force=True)
            return
        try:
            outcome = call(force=False)
            assert all(map(model.is_repeatable, undone))
        except ContractError:
            has_deletes = any(node.delete_cause for each in self.visited.values() for node in each)
            assert not all(map(model.is_repeatable, undone)) or (has_deletes and targets.keys() & OUTPUTS)
            outcome = call(force=True)
        assert outcome.not_undone == tuple(stuck)
        assert {move.after.dataset for move in outcome.moves} == {path for path, node in targets.items() if node}
        for path, target in targets.items():
            if target:
                self.move(path, branch, target)
            else:
                left = self.heads.pop((path, branch))
                self.move(path, "dev", self.heads.get((path, "dev"), left))

    @has_dev
    @rule(insists=st.booleans())
    def promote(self, insists):
        master, dev = self.on("master"), self.on("dev")
        moving = {path: node for path, node in dev.items() if model.only_in(node, master.get(path))}
        try:
            self.store.promote("dev")
            assert not any(
                model.promotion_loses(master.get(path), node, (master | moving)["/in"]) for path, node in moving.items()
            )
        except ContractError:
            assert not self.is_plain_advance(master, moving)
            if not insists:
                return
            self.store.promote("dev", force=True)
        if moving:
            self.promoted = {path: (master.get(path), node) for path, node in moving.items()}
        for path, node in moving.items():
            self.move(path, "master", node)

    def is_plain_advance(self, master, moving):
        """Whether master would only gain transactions that it never had, with baselines that hold there."""
        after = master | moving
        builds = {model.last_build(after[path]) for path in OUTPUTS if path in after}
        return (len(builds) < 2 or moving.keys().isdisjoint(OUTPUTS)) and not any(
            model.only_in(master.get(path), node)
            or set(model.only_in(node, master.get(path))) & set(self.visited.get((path, "master"), ()))
            or model.before_undone(node, after["/in"]) is not node
            for path, node in moving.items()
        )

    @rule(writes=st.sampled_from([None, "master", "dev"]), master_too=st.booleans())
    def try_on_a_branch_and_promote(self, writes, master_too):
        if writes:
            self.append(writes, 1)
        self.build_plainly("dev")
        if master_too:
            self.build_plainly("master")
        if self.on("dev"):
            self.promote(insists=False)

    @precondition(lambda self: self.promoted)
    @rule()
    def undo_promotion(self):
        master = self.on("master")
        named = {
            path: old
            for path, (old, new) in self.promoted.items()
            if path in master and set(model.only_in(new, old)) & set(master[path].history())
        }
        if named:
            let_go = {path: self.promoted[path][1] for path in named}
            self.go_back("master", named, lambda force: self.store.undo_promotion("dev", force=force), let_go)
        else:
            with pytest.raises(NotFoundError):
                self.store.undo_promotion("dev")

    @has_dev
    @rule()
    def delete_branch(self):
        assert self.store.delete_branch("dev").datasets == tuple(sorted(self.on("dev")))
        self.heads = {key: node for key, node in self.heads.items() if key[1] != "dev"}

    @has_dev
    @rule()
    def diff(self):
        for path in self.on("dev").keys() & self.on("master").keys():
            old, new = (Counter(model.ids_of(self.heads[path, branch].files)) for branch in ("master", "dev"))
            found = self.store.dataset(path).diff("master", "dev")
            assert (Counter(ids_in(found.removed)), Counter(ids_in(found.added))) == (old - new, new - old)

    @invariant()
    def every_branch_is_known(self):
        assert {(each.head.dataset, each.branch) for each in self.store.summaries()} == self.heads.keys()
