"""`lowlevel copy`. The tests between two local folders need no server."""

from datetime import timedelta

import pytest
from click.testing import CliRunner

from lowlevel import ConflictError, InvalidValueError, ModificationType, Store, StoreError, build
from lowlevel.cli.main import cli
from tests.support import copier, delete, ids, ids_in, put, replace, told

pytestmark = pytest.mark.sqlite


@pytest.fixture
def lived_in(store):
    """A store with a baseline, a backlog, a branch, compacted and swept files and rows, plain files and a rollback."""
    raw = store.dataset("/in")
    raw.snapshot(ids(0))
    raw.snapshot(ids(1))
    raw.append(ids(2))
    build(store, copier())
    raw.create_branch("dev").append(ids(90))
    raw.append(ids(3, 70, 71))
    replace(raw, ids(), ids(70))
    raw.compact()
    put(store.dataset("/files"), {"a.txt": b"a", "b\t\\N 한.txt": b"b", "empty": b""})
    delete(store.dataset("/files"), "a.txt")
    store.gc(timedelta(0))
    before = replace(raw, ids(), ids(71))
    raw.append(ids(99))
    raw.rollback(before.id)
    return store


def state(store):
    datasets = [store.dataset(path, name) for path in store.datasets() for name in store.dataset(path).branches()]
    return [(repr(each), each.log(), {path: each.read_file(path) for path in each.files()}) for each in datasets]


def carry_on(store, number):
    store.dataset("/in").append(ids(number))
    assert told(build(store, copier())) is ModificationType.APPENDED
    assert ids_in(store.dataset("/out")) == list(range(1, number + 1))
    store.gc(timedelta(0))
    store.check()


def test_to_postgresql_and_s3_and_back(lived_in, s3, catalog, tmp_path):
    lived_in.copy_to(location := s3.new_location(), catalog)
    with Store.open(location, catalog) as moved:
        assert state(moved) == state(lived_in)
        carry_on(moved, 4)
        for home in (tmp_path / "new", lived_in.location):
            moved.copy_to(home)
            with Store.open(home) as back:
                assert state(back) == state(moved)
                carry_on(back, 5)


def test_a_copy_to_s3_resumes(lived_in, s3, catalog):
    resumes(lived_in, s3.new_location(), catalog)


def test_a_copy_to_a_folder_resumes(lived_in, tmp_path):
    resumes(lived_in, tmp_path / "copy", None)


def resumes(source, location, catalog):
    def interrupt(activity):
        if "catalog" in activity:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        source.copy_to(location, catalog, progress=interrupt)
    with pytest.raises(StoreError, match="not finished"):
        Store.open(location, catalog)
    source.dataset("/in").append(ids(4))
    assert source.copy_to(location, catalog).files == 1
    with Store.open(location, catalog) as copy:
        assert state(copy) == state(source)
        carry_on(copy, 5)


def test_files_that_a_crash_left_torn_are_sent_again(lived_in, tmp_path):
    def tear(activity):
        if "catalog" in activity:
            short, zeroed, *_ = sorted((tmp_path / "copy").rglob("*.parquet"))
            short.write_bytes(b"PAR1")
            zeroed.write_bytes(bytes(zeroed.stat().st_size))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lived_in.copy_to(tmp_path / "copy", progress=tear)
    assert lived_in.copy_to(tmp_path / "copy").files == 2
    Store.open(tmp_path / "copy").check()


def test_work_and_gc_on_both_sides_do_not_spoil_a_backup(lived_in, tmp_path):
    lived_in.copy_to(tmp_path / "backup")
    backup, pending = Store.open(tmp_path / "backup"), [True]
    lived_in.dataset("/in").append(ids(4))

    def meanwhile(activity):
        if pending and pending.pop():
            lived_in.dataset("/in").snapshot(ids(7))
            lived_in.gc(timedelta(0))
        if "catalog" in activity:
            backup.gc(timedelta(0))

    lived_in.copy_to(tmp_path / "backup", progress=meanwhile)
    assert ids_in(backup.dataset("/in")) == [7]
    backup.check()


@pytest.mark.parametrize(
    "change",
    [
        lambda raw: raw.append(ids(50)),
        lambda raw: raw.create_branch("mine"),
        lambda raw: raw.rollback(raw.head().parent),
    ],
    ids=["a commit", "a branch", "a rollback"],
)
def test_a_destination_with_history_of_its_own_is_left_alone(lived_in, tmp_path, change):
    lived_in.copy_to(tmp_path / "copy")
    copy = Store.open(tmp_path / "copy")
    change(copy.dataset("/in"))
    lived_in.dataset("/in").append(ids(4))
    before = state(copy)
    with pytest.raises(ConflictError, match="history of its own in /in"):
        lived_in.copy_to(tmp_path / "copy")
    assert state(copy) == before


def test_a_store_is_not_copied_into_itself(lived_in):
    for location in (lived_in.location, f"{lived_in.location}/data/copy"):
        with pytest.raises(InvalidValueError):
            lived_in.copy_to(location)
    lived_in.check()


def test_damage_does_not_replace_a_good_backup(lived_in, tmp_path):
    lived_in.copy_to(tmp_path / "backup")
    good = state(lived_in)
    put(lived_in.dataset("/files"), {"c.txt": b"right"})
    with lived_in.storage.create(lived_in.storage.list("data")[-1]) as stream:
        stream.write(b"wrong")
    for _ in range(2):
        with pytest.raises(StoreError, match="damaged"):
            lived_in.copy_to(tmp_path / "backup")
    assert state(Store.open(tmp_path / "backup")) == good


def test_the_command_backs_up_and_restores(lived_in, tmp_path):
    def lowlevel(location, *arguments):
        (tmp_path / "lowlevel.toml").write_text(f"[store]\nlocation = '{location}'")
        result = CliRunner().invoke(cli, ["-C", str(tmp_path), "copy", str(tmp_path / "backup"), *arguments])
        assert result.exit_code == 0, result.output
        return result.stdout

    assert lowlevel("store").startswith("Copied 3 datasets, 11 transactions; sent ")
    assert "sent 0 data files" in lowlevel("store")
    lowlevel("restored", "--restore")
    assert state(Store.open(tmp_path / "restored")) == state(lived_in)
