"""The same three orders, saved in the ways that people save them."""

import csv
import gzip
import io
from datetime import date

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lowlevel.contract.errors import InvalidValueError

ORDERS = pa.table(
    {
        "order_id": [7, 8, 9],
        "buyer": ["Zoë Park", "Ngata, Ari", "이바다"],
        "zip": ["01067", "75001", "04524"],
        "total": [3.5, 2400.25, 18.0],
        "sent": [date(2024, 1, 31), date(2024, 2, 1), date(2024, 12, 9)],
    }
)
HEADER = "order_id,buyer,zip,total,sent\n"
ROWS = '7,Zoë Park,01067,3.5,2024-01-31\n8,"Ngata, Ari",75001,2400.25,2024-02-01\n9,이바다,04524,18,2024-12-09\n'
CLEAN = HEADER + ROWS
EUROPEAN = (
    "order_id;buyer;zip;total;sent\r\n7;Zoë Park;01067;3,5;31.01.2024\r\n"
    "8;Ngata, Ari;75001;2.400,25;01.02.2024\r\n9;이바다;04524;18;09.12.2024\r\n"
)


def separated_by(separator):
    return "".join(separator.join(row) + "\n" for row in csv.reader(io.StringIO(CLEAN)))


SAME = {
    "clean": CLEAN,
    "european": "\ufeff" + EUROPEAN,
    "american": CLEAN.replace("2400.25", '"2,400.25"')
    .replace("2024-01-31", "1/31/2024")
    .replace("2024-02-01", "2/1/2024"),
    "tabs": separated_by("\t"),
    "bars": separated_by("|"),
    "excel's hint": "sep=;\n" + EUROPEAN,
    "old line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Orders, first quarter\n\n" + CLEAN,
    "title over semicolons": "Orders, first quarter, all shops\n\n" + EUROPEAN,
    "padded title": "Orders,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported,2024-12-10\nShop,12\n" + CLEAN,
    "remarks": "# made on Monday, by hand, in a hurry\n" + CLEAN,
    "empty rows": "\n" + HEADER + "\n  \n,,,,\n" + ROWS + ",,\n\n",
    "spaces": CLEAN.replace(",", " , ").replace('"Ngata ,  Ari" ', '"Ngata, Ari"'),
    "separator ends every line": CLEAN.replace("\n", ",\n"),
    "separator ends the rows": HEADER + ROWS.replace("\n", ",\n"),
    "separator ends the header": HEADER.replace("\n", ",\n") + ROWS,
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
}


@pytest.mark.parametrize("schema", [None, ORDERS.schema], ids=["first", "later"])
@pytest.mark.parametrize("form", SAME)
def test_gives_the_same_rows(load, form, schema):
    assert load(SAME[form], schema) == ORDERS


def test_names_take_the_spelling_and_order_of_the_dataset(load):
    assert load(" Order ID,BUYER ,Zip,total,sent\n" + ROWS, ORDERS.schema) == ORDERS
    backwards = ORDERS.select(ORDERS.column_names[::-1])
    assert load(CLEAN, backwards.schema) == backwards


def test_says_that_it_skipped_a_title(load, notes):
    load(SAME["title"])
    assert "the header is on line 3" in notes[0]


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (ROWS, "line 1: .* looks like data.*--columns", {"columns": tuple(ORDERS.column_names)}),
        (CLEAN + "Total,,,2421.75,\n", "line 5: .* row of totals", {"skip_footer": 1}),
        *(
            (content, "line 5: .* row of totals", {"skip_footer": 1})
            for content in (
                CLEAN + ",,,2421.75,\n",
                CLEAN + "Total (3 rows),,,9,\n",
                CLEAN + ',All orders,,"2,421.75",\n',
                EUROPEAN + "Gesamtergebnis;;;9;\r\n",
                EUROPEAN + ";;;2.421,75;\r\n",
            )
        ),
        (CLEAN + "3 rows\nin 2 ms\n", "line 5: 1 fields? where the header has 5", {"skip_footer": 2}),
        ('"Orders" of May\n' + CLEAN, "line 1: a quoted value", {"header_line": 2}),
        (CLEAN.encode("utf-16"), "not UTF-8.*--encoding", {"encoding": "utf-16"}),
        (CLEAN.replace('"Ngata, Ari"', "Ngata\\, Ari"), "line 3: 6 fields", {"escape": "\\"}),
    ],
)
@pytest.mark.parametrize("schema", [None, ORDERS.schema], ids=["first", "later"])
def test_an_option_settles_what_was_refused(load, content, message, options, schema):
    with pytest.raises(InvalidValueError, match=message):
        load(content, schema)
    assert load(content, schema, **options) == ORDERS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        (HEADER, "no values to infer a type"),
        (CLEAN.replace('"', ""), "line 3: 6 fields where the header has 5"),
        (CLEAN[:-20], "line 4: 3 fields.*truncated"),
        ('id,remark\n1,"fine\n2,also fine\n3,good\n', "line 2: a quoted value does not end"),
        ('id,remark\n1,"two\nlines"\n\n2,a,b\n', "line 5: 3 fields"),
        ("id,name,\n1,Ngata,Ari\n2,Park,\n", "line 2: 'Ari' is in field 3|line 2: 3 fields"),
        ("id,name\n1,2,3\n4,5,6\n", "line 2: .*looks like data|line 2: 3 fields"),
        ("id,Name,name\n1,a,b\n", "two columns are called 'name'"),
        ("name\nNgata, Ari\nPark, Zoë\n", "line 1: this may be a title or the header"),
        (CLEAN.encode("utf-16-le")[:60], "--encoding"),
        (",".join(f"c{n}" for n in range(2001)), "limit is 2,000"),
    ],
)
def test_refuses(load, content, message):
    with pytest.raises(InvalidValueError, match=message):
        load(content)


def test_a_last_row_with_gaps_is_data_unless_it_holds_a_sum(load):
    assert load("name,n\na,1\nb,2\n,4\n").num_rows == load("name,n\na,1\nb,2\nc,3\n").num_rows == 3
    many = "name,city,n\n" + "a,b,1\n" * 500
    assert load(many + "a,,1\n").num_rows == load(many + ",b,1\n").num_rows == 501
    with pytest.raises(InvalidValueError, match=r"line 502: .* row of totals"):
        load(many + ",,500\n")


def test_a_missing_column_is_refused_unless_the_dataset_is_replaced(load):
    content = "order_id,zip\n1,75001\n"
    with pytest.raises(InvalidValueError, match="lacks the columns 'buyer', 'total', 'sent'"):
        load(content, ORDERS.schema)
    assert load(content, ORDERS.schema, mode="snapshot").to_pylist() == [{"order_id": 1, "zip": "75001"}]


def test_the_header_may_be_far_down(load, small_blocks):
    small_blocks(50)
    assert load("a remark\n" * 300 + CLEAN, header_line=301) == ORDERS


def test_a_header_alone_adds_no_rows(load):
    assert load(HEADER, ORDERS.schema) == ORDERS.schema.empty_table()


def test_row_labels_without_a_name_are_kept(load):
    assert load(",n\na,1\nb,2\n").to_pydict() == {"index": ["a", "b"], "n": [1, 2]}


def test_years_may_name_columns(load):
    assert load("country,2023,2024\nNZ,1,2\n").column_names == ["country", "2023", "2024"]


@pytest.mark.parametrize("values", [["a;b", "c", "d;e;f"], ["x|y", "z", "w"]])
def test_one_column_may_hold_what_would_be_a_separator(load, values):
    assert load("tags\n" + "\n".join(values), {"tags": pa.string()})["tags"].to_pylist() == values


def test_quotes_keep_spaces(load):
    assert load('a,b,c\n" x ", y ,5" disk \n').to_pylist() == [{"a": " x ", "b": "y", "c": '5" disk'}]


def test_compressed_files_are_decompressed(load):
    assert load(gzip.compress(CLEAN.encode()), name="orders.CSV.gz") == ORDERS
    with pytest.raises(InvalidValueError, match="could not be read"):
        load(gzip.compress(CLEAN.encode())[:-30], name="orders.csv.gz")


CELLS = st.text(alphabet="ab é,;\t|\"'\\\n\r", min_size=1, max_size=6).map(lambda text: f"x{text}x")


@settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    rows=st.lists(st.tuples(st.integers(0, 999), CELLS, CELLS), min_size=1, max_size=8), mark=st.sampled_from(",;\t|")
)
def test_what_a_csv_writer_writes_comes_back(load, small_blocks, rows, mark):
    small_blocks(30)
    text = io.StringIO()
    csv.writer(text, delimiter=mark).writerows([("n", "left", "right"), *rows])
    assert [tuple(row.values()) for row in load(text.getvalue()).to_pylist()] == rows


def test_empty_rows_among_the_others_are_not_skipped_silently(load, notes):
    assert load("\nid\n1\n2\n\n\n")["id"].to_pylist() == [1, 2]
    assert not notes
    assert load('id\n1\n""\n\n2\n\n')["id"].to_pylist() == [1, 2]
    assert [note.rpartition(": ")[2] for note in notes] == ["skipped 2 empty rows, the first on line 3."]
