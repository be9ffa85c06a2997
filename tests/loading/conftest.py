import pyarrow as pa
import pytest

from lowlevel.loading.files import find_table_files
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.tables import read_tables


@pytest.fixture
def notes():
    return []


@pytest.fixture
def load(tmp_path, notes):
    """Reads one file's content, or several by name, as `put` would."""

    def load(content, schema=None, *, name="file.csv", replacing=False, **options):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        for path, data in (content if isinstance(content, dict) else {name: content}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data.encode() if isinstance(data, str) else data)
        files = find_table_files([folder], None, notes.append)
        schema = schema and pa.schema(schema)
        readers = read_tables(files, schema, ReadOptions(**options), replacing=replacing, note=notes.append)
        return pa.concat_tables([reader.read_all() for _, reader in readers])

    return load
