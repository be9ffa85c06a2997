import io
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lowlevel.contract.errors import InvalidValueError


@pytest.fixture(params=[20, 2 << 20], ids=["a batch a line", "one batch"])
def jsonl(request, load, small_blocks):
    small_blocks(request.param)
    return lambda *lines, **options: load("\n".join(lines), name="file.jsonl", **options)


def parquet(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


def test_json_values_keep_their_kind(jsonl):
    table = jsonl(
        '{"id": 9007199254740993, "zip": "75001", "big": 123456789012345678901, "x": 1, "ok": true,"on":"2024-01-31"}',
        "",
        '{"x": 1.234, "zip": "", "late": "true", "id": null}',
    )
    assert table.to_pydict() == {
        "id": [2**53 + 1, None],
        "zip": ["75001", ""],
        "big": ["123456789012345678901", None],
        "x": [1.0, 1.234],
        "ok": [True, None],
        "on": [date(2024, 1, 31), None],
        "late": [None, "true"],
    }


def test_nested_values_are_typed_from_every_record(jsonl):
    table = jsonl(
        '{"tags": [], "at": {"lat": 1}, "parts": null}',
        '{"tags": ["a", null], "at": null, "parts": [{"n": [1]}]}',
        '{"tags": null, "at": {"lat": 1.5, "name": "x"}, "parts": [{"n": [2.5, 3]}, {}]}',
    )
    assert table.to_pydict() == {
        "tags": [[], ["a", None], None],
        "at": [{"lat": 1.0, "name": None}, None, {"lat": 1.5, "name": "x"}],
        "parts": [None, [{"n": [1.0]}], [{"n": [2.5, 3.0]}, {"n": None}]],
    }


def test_json_is_parsed_to_the_stored_types(jsonl):
    schema = {"id": pa.int32(), "cost": pa.decimal128(22, 2), "at": pa.struct({"n": pa.int8()}), "absent": pa.date32()}
    table = jsonl('{"ID": "4", "cost": 12345678901234567890.12, "at": {"n": 1}}', schema=schema)
    assert table.schema == pa.schema(schema)
    assert table.to_pylist() == [{"id": 4, "cost": Decimal("12345678901234567890.12"), "at": {"n": 1}, "absent": None}]


def test_json_has_a_decimal_point_whatever_the_options_say(jsonl):
    assert jsonl('{"b": 1.234}', decimal=",").to_pylist() == [{"b": 1.234}]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"n": 1', "line 2: .* not one complete JSON object"),
        ('[{"n": 1}]', "line 2: this is a JSON array"),
        ("12", "line 2: '12' is not a JSON object"),
        ('{"n": 1, "n": 2}', "line 2: .*a key appears twice"),
        ('{"n": true}', "line 2, column 'n': 'true' does not fit"),
        ('{"n": "1,500"}', "line 2, column 'n': .*no comma"),
        ('{"n": [1]}', "line 2, column 'n': a list"),
        ('{"s": "\\ud83d"}', "line 2, column 's': .*unpaired surrogate"),
        ('{"d": ' + "[" * 50 + "]" * 50 + "}", "line 2, column 'd': .*nested"),
    ],
)
def test_bad_json_is_refused_with_its_line(jsonl, line, message):
    with pytest.raises(InvalidValueError, match=message):
        jsonl('{"n": 1, "padding": "xxxxxxxxxxxxxx"}', line, schema={"n": pa.int64()})


def test_json_with_none_of_the_columns_is_refused(jsonl):
    with pytest.raises(InvalidValueError, match="lacks the column 'n'"):
        jsonl('{"other": 1}', schema={"n": pa.int64()})


def test_parquet_keeps_its_rows_and_far_timestamps(load):
    table = pa.table({"until": [datetime(9999, 12, 31), None], "parts": [[1], []]})
    content = parquet(table, use_deprecated_int96_timestamps=True, row_group_size=1)
    assert load(content, name="file.parquet").to_pylist() == table.to_pylist()


def test_partition_folders_become_columns(load):
    part = parquet(pa.table({"n": [1]}))
    table = load(
        {
            "year=2024/shop=007/part.parquet": part,
            "year=2025/shop=a%2Fb/part.parquet": part,
            "year=__HIVE_DEFAULT_PARTITION__/shop=12/part.csv": "n\n2\n",
            "_SUCCESS": "",
            ".part.parquet.crc": "x",
        }
    )
    assert table.to_pydict() == {"n": [1, 1, 2], "year": [2024, 2025, None], "shop": ["007", "a/b", "12"]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.parquet": parquet(pa.table({"n": [1]}))[:-9]}, "a.parquet: this is not a complete Parquet file"),
        ({"a.parquet": b"", "_delta_log/0.json": "{}"}, "Delta"),
        ({"a.csv": "n\n1", "a.jsonl": '{"n": 1}'}, "both be stored as 'a.parquet'"),
        ({"a.pdf": ""}, "no file to put"),
    ],
)
def test_refuses(load, files, message):
    with pytest.raises(InvalidValueError, match=message):
        load(files)
