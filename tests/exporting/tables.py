"""A table with every stored type, and the values that are hard to write as text."""

from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow as pa

INF, NAN = float("inf"), float("nan")
TEXTS = ["007", "2025-03-14", "NULL", ' a,"b";c|d\t ', "one\ntwo\r\nthree\r", "\\N \x01 é 한 😀", None]


def flat():
    moments = [datetime(2025, 3, 14), datetime(1, 1, 1), datetime(9999, 12, 31, 23, 59, 59, 999999)]
    moments += [datetime(1969, 12, 31, 23, 59, 59, 1), datetime(1500, 2, 3, 4, 5, 6), None, None]
    return pa.table(
        {
            "id": range(7),
            "text": TEXTS,
            'a "name", with.marks': pa.array([True, False, None] * 2 + [True]),
            "tiny": pa.array([-128, 127, 0, 1, 2, 3, None], pa.int8()),
            "long": [-(2**63), 2**63 - 1, 0, 1234, 2, 3, None],
            "double": [NAN, INF, -INF, -0.0, 1.234, 1e22, None],
            "float": pa.array([0.1, 3.0, 1e-30, NAN, 2.0**40, 2.0**27, None], pa.float32()),
            "exact": pa.array([0, Decimal("1e-10"), Decimal("-1.234"), 10**27, 1, 2, None], pa.decimal128(38, 10)),
            "day": pa.array([each and each.date() for each in moments], pa.date32()),
            "zoneless": pa.array(moments, pa.timestamp("us")),
            "instant": pa.array([each and each.replace(tzinfo=timezone.utc) for each in moments]),
        }
    )


def nested():
    point = pa.struct({"day": pa.date32(), 'x"': pa.list_(pa.float64())})
    return pa.table(
        {
            "id": range(4),
            "list": [None, ["a", None, '"'], [], [""]],
            "struct": pa.array([{"day": date(2025, 1, 2), 'x"': [NAN, 1]}, None, {}, {'x"': []}], point),
            "map": pa.array([[(1, "a"), (2, None)], [], None, [(3, "\n")]], pa.map_(pa.int32(), pa.string())),
            "binary": [b"\xff\x00", b"", None, b"a"],
            "empty": ["", None, " ", "a"],
        }
    )
