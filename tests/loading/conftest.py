import itertools
import logging

import pyarrow as pa
import pytest

from lowlevel import Store
from lowlevel.loading import put


@pytest.fixture
def notes():
    """The warnings of every put, also of one that fails."""
    found, log = [], logging.getLogger("lowlevel.loading")
    handler = logging.Handler()
    handler.emit = lambda record: found.append(record.getMessage())
    log.addHandler(handler)
    yield found
    log.removeHandler(handler)


@pytest.fixture(scope="module")
def new_dataset(tmp_path_factory):
    numbers = itertools.count()
    with Store.create(tmp_path_factory.mktemp("loading") / "store") as store:
        yield lambda: store.dataset(f"/{next(numbers)}")


@pytest.fixture
def load(tmp_path, new_dataset):
    """Puts one file's content, or several by name, into a new dataset with this schema, and gives its rows."""

    def load(content, schema=None, *, name="file.csv", **options):
        dataset = new_dataset()
        folder = tmp_path / dataset.path[1:]
        for path, data in (content if isinstance(content, dict) else {name: content}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data.encode() if isinstance(data, str) else data)
        if schema:
            dataset.set_schema(pa.schema(schema))
        put(dataset, folder, **options)
        return dataset.read()

    return load


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small file one of many blocks, of which only the first few are sampled."""

    def small_blocks(size, head_rows=3):
        monkeypatch.setattr("lowlevel.loading.text.BLOCK_BYTES", size)
        monkeypatch.setattr("lowlevel.loading.text.SAMPLE_BLOCK_BYTES", size)
        monkeypatch.setattr("lowlevel.loading.delimited._HEAD_ROWS", head_rows)

    return small_blocks
