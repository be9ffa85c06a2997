"""Names that trip file systems and engines."""

import gzip
import shutil

import pytest

from lowlevel import InvalidValueError, Pipeline, Store, WriteMode, build, compute
from tests.support import ENGINES, In, Out, copier, ids, ids_in, put


@pytest.mark.parametrize("folder", ["a[1]::{x} *?", "50% #1 %20 한글 it's", "k=v/.hidden/_under/12:30"])
def test_a_store_works_in_any_folder_and_after_a_move(tmp_path, folder):
    pipeline = Pipeline(*(copier("/in", f"/{engine}", engine=engine) for engine in ENGINES))
    with Store.create(tmp_path / folder) as store:
        put(store.dataset("/in"), {"_under.parquet": ids(1), ".dot": ids(2), "x=1/[a]*.csv": ids(3)})
        build(store, pipeline)
    shutil.move(tmp_path / folder, tmp_path / "moved")
    with Store.open(tmp_path / "moved") as store:
        assert not build(store, pipeline).built
        assert [ids_in(store.dataset(f"/{engine}")) for engine in ENGINES] == [[1, 2, 3]] * len(ENGINES)
        store.check()


def test_uri_suits_an_engines_own_reader_in_any_folder(tmp_path, spark):
    @compute
    def parse(data: In, out: Out):
        uri = data.as_files().get_file_system().uri("_in [1].csv.gz")
        out.get_dataframe_writer(spark.read.csv(uri, "id long")).write()

    with Store.create(tmp_path / "a[1]") as store:
        put(store.dataset("/in"), {"_in [1].csv.gz": gzip.compress(b"1\n2\n")})
        build(store, parse)
        assert ids_in(store.dataset("/out")) == [1, 2]


@pytest.mark.parametrize("path", ["../x", "/x", "", "a/../../x", "a//b", "a/", ".", "..\\x", "a\0", "x" * 2049])
def test_a_path_that_could_escape_is_refused_by_name(store, path):
    @compute
    def unzip(out: Out):
        out.get_file_system(WriteMode.SNAPSHOT).open(path)

    for write in (lambda: put(store.dataset("/out"), {path: b""}), lambda: build(store, unzip)):
        with pytest.raises(InvalidValueError) as refusal:
            write()
        assert repr(path[:40]) in str(refusal.value)
    assert store.datasets() == store.storage.list("data") == []


def test_similar_dataset_names_are_separate(store):
    names = ["/a/Sales", "/a/sales", "/a", "/a/b", "/../a", "/a_", "/a%", "ri.foundry.main.dataset.0b1c", "'; --"]
    for number, name in enumerate(names):
        store.dataset(name).append(ids(number))
    assert [ids_in(store.dataset(name)) for name in names] == [[number] for number in range(len(names))]
