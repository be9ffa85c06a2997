"""Inputs for the corpus. Each has nulls, and values on which Java and Python are apt to differ."""

import gzip
import io
import zipfile
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa

_START = datetime(2024, 4, 28, 9, tzinfo=timezone.utc)


def _table(columns, rows):
    schema = pa.schema(columns)
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)


def _zip(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _statement(*lines):
    return gzip.compress("\r\n".join(["account;kind;amount;reference", *lines]).encode())


_TEXT, _INSTANT = pa.string(), pa.timestamp("us", "UTC")

ORDERS = _table(
    {
        "order_id": pa.int64(),
        "customer_id": pa.int64(),
        "product_code": _TEXT,
        "quantity": pa.int32(),
        "unit_price": pa.float64(),
        "ordered_at": _INSTANT,
        "status": _TEXT,
        "note": _TEXT,
    },
    [
        (number, customer, product, quantity, price, _START + timedelta(days=5 * number), status, note)
        for number, (customer, product, quantity, price, status, note) in enumerate(
            [
                (1, "AB-1", 3, 19.99, "NEW", None),
                (1, "AB-2", 2, 2.675, "RUSH", "leave at the back door"),
                (2, "AB-1", -7, 19.99, "CANCELLED", "refund"),
                (2, "CD-1", 30_000_000, 0.5, "SHIPPED", ""),
                (None, "CD-1", 1, 0.5, "NEW", "walk-in"),
                (3, "ZZ-9", 12, 8.0, "SHIPPED", "gift 🎁"),
                (3, "AB-2", 25, 2.675, "NEW", None),
                (4, "CD-2", 1, 120.0, None, "call first"),
                (4, "AB-1", 4, 19.99, "RUSH", None),
                (5, "CD-2", 0, 120.0, "SHIPPED", "sample"),
            ]
        )
    ],
)

CUSTOMERS = _table(
    {"customer_id": pa.int64()}
    | dict.fromkeys(["first_name", "last_name", "email", "country", "phone", "tags"], _TEXT)
    | {"birth_date": pa.date32()},
    [
        (
            1,
            " ada  m",
            "EXAMPLE",
            "<Ada@Example.org>",
            "US",
            "(555) 010-0199 x12",
            "VIP, early|beta,,",
            date(1985, 12, 10),
        ),
        (2, None, "muster", "n/a", "DE", "030 1234567", "", date(2000, 2, 29)),
        (3, "김", "하나", "hana@example.kr", "KR", " +82 2 555 0100", None, None),
        (4, "Zoë", "-", "not an address", "us", "12", ",solo", date(1970, 1, 1)),
        (5, "Sam", "Sample", "s@example.com", None, "0044 20 7946 0000 Ext. 7", "a,b", date(1999, 7, 1)),
        (None, "Nobody", None, None, "DE", None, "x", None),
        (7, "Lee", "Test", "lee+shop@example.co.uk", "US", "none", "İ|ß", date(1962, 6, 30)),
        (8, "Max", "Muster", "max@example.de", "DE", "089/7654321", "new", date(1991, 3, 31)),
    ],
)

PRODUCTS = _table(
    {
        "product_code": _TEXT,
        "title": _TEXT,
        "category": _TEXT,
        "list_price": pa.decimal128(8, 2),
        "weight_grams": pa.int32(),
    },
    [
        ("AB-1", "Kettle", "kitchen", Decimal("19.99"), 1250),
        ("AB-2", "Spoon", "kitchen", Decimal("2.68"), 40),
        ("CD-1", "Sticker", None, Decimal("0.50"), 5),
        ("CD-2", "Lamp", "home & garden", Decimal("120.00"), 3005),
        ("EF-1", "Voucher", "gifts", None, None),
        ("EF-2", "Balloon", "gifts", Decimal("1.05"), -1507),
    ],
)

READINGS = _table(
    {"sensor_id": _TEXT, "taken_at": _INSTANT, "celsius": pa.float64(), "raw_value": pa.int32(), "payload": _TEXT},
    [
        (sensor, _START + timedelta(hours=7 * number), celsius, raw, payload)
        for number, (sensor, celsius, raw, payload) in enumerate(
            [
                (
                    "boiler-room-north",
                    21.5,
                    215,
                    '{"firmware": "1.2", "battery": {"volts": 3.1, "low": false}, "codes": [4]}',
                ),
                ("boiler-room-north", None, None, None),
                ("boiler-room-north", -3.7, -37, '{"firmware": "1.3", "codes": [7, 8]}'),
                ("roof", 0.0, 0, "not json"),
                ("roof", 5.5, 55, '{"battery": {"volts": 2.2, "low": true}, "codes": [1]}'),
                ("roof", 3.3, 33, "{}"),
                ("cellar-😀", -12.9, -129, None),
                ("cellar-😀", 1e7, 2_147_483_647, '{"codes": [0]}'),
            ]
        )
    ],
)

CLICKS = _table(
    {"user_id": _TEXT, "clicked_at": _INSTANT, "url": _TEXT, "user_agent": _TEXT, "bytes": pa.int64()},
    [
        (user, _START + timedelta(minutes=minute), url, agent, size)
        for user, minute, url, agent, size in [
            ("u1", 0, "/home?utm=spring&page=2", "Firefox", 512),
            ("u1", 10, "/cart?page=%203&utm=a=b&utm=c", "Firefox", None),
            ("u1", 55, "/home", "Firefox", 3_000_000_000),
            ("u2", 3, "/robots.txt?", "SearchBot/2.1", 64),
            ("u2", 4, "/home?page= 7 &flag", "curl/8.5", 0),
            ("u3", 9, None, None, 7),
            ("u3", 39, "/a?page=1_0&&utm=", "Crawler", 9),
            (None, 70, "/a?page=99999999999", "Safari", 1),
        ]
    ],
)

SAMPLES = {
    "/Shop/Raw/orders": ORDERS,
    "/Shop/Raw/customers": CUSTOMERS,
    "/Shop/Raw/products": PRODUCTS,
    "ri.foundry.main.dataset.7c9e6679-7425-40de-944b-e07fc1f90ae7": READINGS,
    "/Web/Raw/clicks": CLICKS,
    "/Drop/archives": {
        "a.zip": _zip({"docs/": b"", "docs/read me.txt": b"hello", "한글.bin": bytes(range(256))}),
        "2024/b.zip": _zip({"empty": b"", "large": b"x" * 20_000}),
        "c.zip": _zip({"one.csv": b"id,name\n1,a\n2,b\n", "two.csv": b"id,name\r\n3,c"}),
        "not-a.zip": b"plain text",
    },
    "/Drop/logs": {
        "app/1.log": b"level message\nINFO started\r\n\nWARN disk 91%\rERROR \xff broken",
        "app/2.log": "level message\nINFO ünïcode\u2028same line\n".encode(),
        "notes.txt": b"header\nnot a log",
        "web.log": b"level message\nINFO GET /\nINFO GET /cart\n",
    },
    "/Drop/statements": {
        "jan.gz": _statement('DE02;C;1.200,50;"Invoice; March"', "# comment", "DE01;D;0,125;fee", "DE01;X;1;bad kind"),
        "feb.gz": _statement("DE01;D;12,345;rent", "", "DE03;C;1_0;not a number", "DE03;C; 7,5 ;padded"),
        "mar.gz": _statement("DE04;C;0,005;half a cent", "DE04;D;250,25;card"),
    },
}
