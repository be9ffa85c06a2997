"""The rules of promotion, downstream rollback and diff, called directly."""

import pytest
from attrs import evolve

from lowlevel import ContractError, IncrementalOptions, InvalidValueError, Removal
from lowlevel.contract import branches, differences
from lowlevel.contract.baselines import Baseline, InputPosition
from lowlevel.contract.branches import InputProgress, PromotionFacts, Write
from lowlevel.contract.changes import FileRemoval
from lowlevel.contract.schema import Scalar, Schema


def at(transaction, through=None):
    return InputPosition("data", "/in", "master", transaction, through or transaction)


OLD = Baseline(1, "old", "", (at(5),))
NEW, FIXED = evolve(OLD, code="new"), evolve(OLD, code="fixed")
BOTH_BUILT = PromotionFacts((Write(8, OLD),), shared=OLD, baseline=NEW, view_start=2, inputs=(InputProgress("/in"),))


@pytest.mark.parametrize(
    ("write", "why"),
    [
        (Write(7, OLD), None),
        (Write(7, by_retention=True), None),
        (Write(7), "transaction 7 was not made by a build"),
        (Write(7, OLD, always_run=True), "transaction 7 was built from data outside the store"),
        (Write(7, evolve(OLD, inputs=())), "transaction 7 was built from data outside the store"),
    ],
)
def test_what_can_be_made_again(write, why):
    assert branches.why_not_repeatable([Write(6, OLD), write]) == why
    if why:
        with pytest.raises(ContractError, match=f"/out: {why}"):
            branches.check_undo_loses_nothing({"/fine": [], "/out": [write]})
    else:
        branches.check_undo_loses_nothing({"/out": [write]})


def test_master_stays_if_it_has_the_branchs_head():
    assert branches.is_promoted(7, 5) and branches.is_promoted(7, 0) and not branches.is_promoted(7, 7)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({}, None),
        ({"only_on_master": (Write(8),)}, "master's transaction 8 was not made by a build"),
        ({"revived": (4,)}, "rolled back transaction 4"),
        ({"baseline": None}, "the branch has not"),
        ({"inputs": (InputProgress("/in", is_on_master=False),)}, "a version of /in"),
        ({"inputs": (InputProgress("/in", is_caught_up=False),)}, "more of /in"),
        ({"inputs": (InputProgress("/in", missed=("a",)),)}, "1 deleted file of /in"),
        ({"only_on_master": (Write(8, NEW),)}, None),
        ({"only_on_master": (Write(8, FIXED),)}, "other code"),
        ({"only_on_master": (Write(8, FIXED),), "view_start": 9}, None),
        ({"left_behind": ("/out2",)}, "/out2"),
        ({"stranded": ("/next",)}, "/next would lose the baseline"),
    ],
)
def test_what_stands_in_a_promotions_way(changes, why):
    facts = evolve(BOTH_BUILT, **changes)
    if why is None:
        assert branches.why_not_promoted(facts) is None
        branches.check_promotion("dev", {"/out": facts})
    else:
        assert why in branches.why_not_promoted(facts)
        with pytest.raises(ContractError, match=f"(?s)/a: .*{why}.*/b: "):
            branches.check_promotion("dev", {"/b": facts, "/a": facts})


@pytest.mark.parametrize(
    ("cause", "master", "own", "missed"),
    [
        (Removal.RETENTION, at(5), at(7), True),
        (Removal.RETENTION, at(5), at(5, through=3), True),
        (Removal.RETENTION, at(5), at(4), False),
        (Removal.RETENTION, at(7), at(7), False),
        (Removal.USER_DELETE, at(5), at(7), False),
    ],
)
def test_a_file_is_missed_if_only_master_took_it_before_a_tolerated_delete(cause, master, own, missed):
    removal, options = FileRemoval(6, "a", 4, cause), frozenset({IncrementalOptions.ALLOW_RETENTION})
    assert branches.missed_files([removal], options, [master], [own]) == ("a",) * missed


def test_shared_columns_are_compared_in_the_wider_type_or_as_text():
    before = Schema((("id", Scalar.INT32), ("n", Scalar.INT64), ("same", Scalar.BOOL), ("old", Scalar.DATE)))
    after = Schema((("same", Scalar.BOOL), ("n", Scalar.STRING), ("id", Scalar.INT64), ("new", Scalar.DATE)))
    assert differences.compared_columns("/t", before, after, ["id"]) == {
        "id": Scalar.INT64,
        "n": None,
        "same": Scalar.BOOL,
    }
    assert list(differences.changed_columns(before, after)) == ["id", "n", "old", "new"]
    with pytest.raises(InvalidValueError, match="'new' is not a column of /t on both sides"):
        differences.compared_columns("/t", before, after, ["new"])
    with pytest.raises(InvalidValueError, match="same 'id'"):
        differences.check_key_is_unique(["id"], repeats=True)
