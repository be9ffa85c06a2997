import pytest

from lowlevel import InvalidValueError, ModificationType, NotFoundError, PipelineError, build, compute
from tests.support import In, Out, Out2, copier, ids, ids_in, range_and_mode, told


@pytest.fixture
def raw(store):
    store.dataset("/in").append(ids(1))
    return store.dataset("/in")


def test_the_first_build_on_a_branch_is_incremental_and_leaves_master_alone(store, raw):
    build(store, copier())
    raw.create_branch("dev").append(ids(2))
    raw.append(ids(3))
    assert told(build(store, copier(), branch="dev")) is ModificationType.APPENDED
    assert (ids_in(store.dataset("/out", "dev")), ids_in(store.dataset("/out"))) == ([1, 2], [1])
    assert told(build(store, copier())) is ModificationType.APPENDED
    assert ids_in(store.dataset("/out")) == [1, 3]


def test_an_input_comes_from_the_first_fallback_that_has_it(store, raw):
    raw.create_branch("staging").append(ids(2))
    build(store, copier(), branch="dev", fallback=["nowhere", "staging", "master"])
    assert ids_in(store.dataset("/out", "dev")) == [1, 2]
    assert store.dataset("/out").branches() == ["dev"]
    with pytest.raises(PipelineError, match="only on master, staging"):
        build(store, copier(), branch="dev", fallback=[])


def test_branches_are_made_and_deleted_with_care(store, raw):
    raw.create_branch("dev")
    with pytest.raises(InvalidValueError, match="already has a branch"):
        raw.create_branch("dev")
    raw.delete_branch("dev")
    with pytest.raises(InvalidValueError, match="only branch"):
        raw.delete_branch("master")


def test_rolling_an_output_back_makes_the_next_build_redo_that_input(store, raw):
    build(store, [copier(), copier("/out", "/next")])
    first = store.dataset("/out").head()
    raw.append(ids(2))
    build(store, [copier(), copier("/out", "/next")])

    outcome = store.dataset("/out").rollback(first.id)

    assert [consumer.outputs for consumer in outcome.new_view_for] == [("/next",)]
    redo, downstream = build(store, [copier(), copier("/out", "/next")])
    assert (redo.inputs[0].type.name, redo.inputs[0].rows_read) == ("APPENDED", 1)
    assert "no longer in its history" in downstream.inputs[0].reason
    assert ids_in(store.dataset("/next")) == [1, 2]


def test_a_rollback_can_be_undone_but_not_aimed_at_another_branch(store, raw):
    first, second = raw.head(), raw.append(ids(2))
    foreign = raw.create_branch("dev").append(ids(3))
    build(store, copier())
    raw.rollback(first.id, dry_run=True)
    assert raw.head() == second
    raw.rollback(first.id)
    raw.append(ids(4))
    raw.rollback(second.id)
    assert raw.log() == [first, second]
    assert build(store, copier()).skipped
    with pytest.raises(NotFoundError, match="never part of"):
        raw.rollback(foreign.id)


@pytest.mark.parametrize("together", [False, True])
def test_a_transforms_outputs_can_go_back_together(store, raw, together):
    @compute
    def both(data: In, out: Out, out2: Out2):
        part, mode = range_and_mode(data)
        for output in (out, out2):
            output.get_dataframe_writer(data.as_arrow().read_for_range(part)).write(mode)

    first, _ = build(store, both).jobs[0].transactions
    raw.append(ids(2))
    build(store, both)
    outcome = store.dataset("/out").rollback(first.id, together=together)
    assert outcome.left_behind == (() if together else ("/out2",))
    assert told(build(store, both)).name == ("APPENDED" if together else "NEW_VIEW")
    assert ids_in(store.dataset("/out")) == ids_in(store.dataset("/out2")) == [1, 2]
