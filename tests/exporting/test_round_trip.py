"""An export that is put back gives the same rows, and other programs' files are not taken for one."""

import csv
import io
import itertools
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowlevel import InvalidValueError, Store
from lowlevel.exporting import export
from lowlevel.loading import put

WORDS = ["", " ", "NA", "null", "Total", "007", "123", "1,234", "1.0", "true", "2025-01-02", "sep=;", "[1]", "a", "b"]
TEXT = st.text(st.sampled_from(list('a1 ,;|\t"\\\r\n=é\ufeff\x1a\x00\u2028')), max_size=4) | st.sampled_from(WORDS)
NAMES = st.sampled_from(["id", "x", "key", "item", "a b"]) | TEXT.filter(lambda name: name and "\0" not in name)
DAYS = st.integers(-30_000, 30_000) | st.integers(-12_000_000, 11_000_000)
MOMENTS = st.builds(lambda day, time: day * 86_400_000_000 + time, DAYS, st.just(0) | st.integers(0, 86_399_999_999))
SCALARS = {
    pa.string(): TEXT,
    pa.binary(): st.binary(max_size=4) | st.just(b"5B\xcb"),  # Which is NULL in base64.
    pa.bool_(): st.booleans(),
    pa.float64(): st.floats(),
    pa.float32(): st.floats(width=32),
    **{pa.type_for_alias(f"int{n}"): st.integers(-(2 ** (n - 1)), 2 ** (n - 1) - 1) for n in (8, 16, 32, 64)},
    **{
        pa.decimal128(digits, scale): st.integers(1 - 10**digits, 10**digits - 1).map(
            lambda number, scale=scale: Decimal(f"{number}e-{scale}")
        )
        for digits, scale in [(5, 3), (38, 0), (38, 38), (20, 9)]
    },
    pa.date32(): DAYS,
    pa.timestamp("us"): MOMENTS,
    pa.timestamp("us", "UTC"): MOMENTS,
}


def fields(types, most):
    return st.lists(st.tuples(NAMES, types), min_size=1, max_size=most, unique_by=lambda field: field[0].lower())


LEAVES = st.just(pa.string()) | st.sampled_from(list(SCALARS))
TYPES = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(pa.list_, inner) | st.builds(pa.struct, fields(inner, 2)) | st.builds(pa.map_, inner, inner)
    ),
    max_leaves=3,
)


def values_of(kind):
    if pa.types.is_struct(kind):
        return st.fixed_dictionaries({field.name: st.none() | values_of(field.type) for field in kind})
    if pa.types.is_map(kind):
        entries = st.tuples(values_of(kind.key_type), st.none() | values_of(kind.item_type))
        most = 1 if pa.types.is_nested(kind.key_type) or pa.types.is_floating(kind.key_type) else 3
        return st.lists(entries, max_size=most, unique_by=lambda entry: repr(entry[0]))
    return st.lists(st.none() | values_of(kind.value_type), max_size=3) if pa.types.is_list(kind) else SCALARS[kind]


@st.composite
def tables(draw, types):
    schema = pa.schema(draw(fields(types, 4)))
    return pa.Table.from_pylist(draw(st.lists(values_of(pa.struct(schema)), max_size=5)), schema)


def exactly(value):
    """Unlike `==`, it tells -0.0 from 0.0 and takes NaN for NaN; and Python has no year 10,000."""
    if not value.is_valid:
        return None
    if pa.types.is_struct(value.type):
        return [exactly(value[index]) for index in range(value.type.num_fields)]
    if pa.types.is_nested(value.type):
        return list(map(exactly, value.values))
    return value.value if pa.types.is_temporal(value.type) else repr(value.as_py())


def content(table):
    return [(name, table[name].type, list(map(exactly, table[name]))) for name in table.column_names]


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    numbers = itertools.count()
    with Store.create(tmp_path_factory.mktemp("round") / "store") as store:
        yield lambda: store.dataset(f"/{next(numbers)}")


@pytest.fixture
def back(new, tmp_path):
    def back(table, name="a.csv", *, is_new=False, **options):
        source, target = new(), new()
        source.append(table)
        export(source, tmp_path / name, force=True)
        if not is_new:
            target.snapshot(table.schema.empty_table())
        assert put(target, tmp_path / name, **options).notes == ()
        return target.read()

    return back


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@settings(max_examples=2 * settings().max_examples)
@given(table=tables(LEAVES | TYPES))
def test_any_table_comes_back(back, name, table):
    assert content(back(table, name)) == content(table)


INFERRED = [pa.string(), pa.bool_(), pa.int64(), pa.float64(), pa.date32(), pa.timestamp("us", "UTC")]


@given(table=tables(st.just(pa.string()) | st.sampled_from(INFERRED)).filter(len))
def test_a_new_dataset_gets_the_same_values_from_csv(back, table):
    table = table.append_column("row", pa.array(range(len(table))))
    assert content(back(table, is_new=True, header_line=1).cast(table.schema)) == content(table)


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize(
    "columns",
    [
        {"a": ["1", ""], "b": ["", "2025-01-02"]},
        {"a": [None, 1, None], "b": [None, 2, None]},
        {"a": ["x", "Total"], "n": [1, 1]},
        {"a": ["1", "", None, " ", None]},
        {"a": [None, 1, None]},
        {"2024": ["true"], "2025": ["1,234"]},
        {"late": [None] * 200_000 + ["123"], "lines": ['"\n'] * 200_000 + ["\n" * 3_000_000]},
    ],
    ids=range(7),
)
def test_what_another_file_would_lose(back, columns, is_new):
    assert back(pa.table(columns), is_new=is_new) == pa.table(columns)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_more_columns_than_another_file_may_have(back, name):
    table = pa.table({f"c{n}": [""] for n in range(2001)})
    assert back(table, name) == table


def written(quoting):
    text = io.StringIO()
    rows = [("id", "name", "day"), (1, "a", "2025-01-02"), (2, None, "2025-01-03")]
    csv.writer(text, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("empty", ["", ",,\n", '"","",""\n', "\n"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_the_quotes_of_other_programs_mean_nothing(new, quoting, empty):
    clean, other = new(), new()
    put(clean, io.BytesIO(written(csv.QUOTE_MINIMAL).encode()))
    for day in "12":
        put(other, io.BytesIO((written(quoting) + empty).encode()), prefix=day)
    assert other.read() == pa.concat_tables([clean.read()] * 2)


def test_one_column_of_numbers_with_commas_is_no_export(new):
    put(data := new(), io.BytesIO(b'x\n"2,5"\n"3,25"\n'))
    assert data.read()["x"].to_pylist() == [2.5, 3.25]


def test_a_first_row_of_data_is_no_header_of_an_export(new):
    with pytest.raises(InvalidValueError, match="looks like data"):
        put(new(), io.BytesIO(b'"Ann","Oslo",37\n"Bo","Rome",41\n'))


def test_an_export_that_was_edited_or_cut_is_read_as_any_file(new):
    start = b'"id",name\n' + b'1,"a"\n' * 100_000
    put(data := new(), io.BytesIO(start + b"2, by hand\n"))
    assert data.read().slice(99_999).to_pydict() == {"id": [1, 2], "name": ["a", "by hand"]}
    with pytest.raises(InvalidValueError, match="line 100002: a quoted value does not end"):
        put(data, io.BytesIO(start + b'2,"b\n'))


@pytest.mark.parametrize(
    ("kind", "message"), [(pa.binary(), "takes base64"), (pa.list_(pa.int8()), "not one complete JSON value")]
)
def test_other_text_in_a_binary_or_nested_column_is_refused(new, kind, message):
    (data := new()).set_schema(pa.schema({"id": pa.int64(), "x": kind}))
    with pytest.raises(InvalidValueError, match=f"line 3, column 'x'.*{message}"):
        put(data, io.BytesIO(b"id,x\n1,\n2,no such\n"))
