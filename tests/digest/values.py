"""Many kinds of object that a transform may capture, each as the text that makes it from a number `N`."""

PRELUDE = """
import argparse, array, collections, configparser, dataclasses, datetime, decimal, enum, fractions, functools
import ipaddress, logging, operator, pathlib, re, sqlite3, string, threading, types, typing, uuid

class Plain:
    def __init__(self, value): self.value = value

class Slotted:
    __slots__ = ("value",)
    def __init__(self, value): self.value = value

class Forgetful(Plain):
    def __getstate__(self): return {}
    def __repr__(self): return "Forgetful"

class Listing(list): ...

@dataclasses.dataclass(frozen=True)
class Record:
    value: int = dataclasses.field(repr=False, compare=False)

class Pair(typing.NamedTuple):
    left: int
    right: int = 0

class Colour(enum.Enum):
    RED = 1
    GREEN = 2

def ring(value):
    nodes = [Plain(None) for _ in range(4)]
    for node in nodes: node.others = nodes
    nodes[2].value = value
    return nodes[0]

def chain(value):
    node = Plain(value)
    for _ in range(1100): node = Plain(node)
    return node

def rewired(n):
    first, second = Plain(None), Plain(None)
    first.value, second.value = second, [first, second][n - 1]
    return first

def settings(value):
    parser = configparser.ConfigParser()
    parser.read_dict({"limits": {"rows": value}})
    return parser

def adder(n): return lambda x: x + n

def with_default(n):
    def function(x=n): return x
    return function

def with_fields(default, made):
    @dataclasses.dataclass(slots=True)
    class Settings:
        limit: int = default
        columns: list = dataclasses.field(default_factory=lambda: [made])
    return Settings

def with_attrs(n):
    @attrs.define
    class Settings:
        limit: int = n
    return Settings

def local_class(n):
    class Local:
        LIMIT = n
    return Local
"""

STANDARD = [
    "N",
    "N / 3",
    "10**5000 + N",
    "[0.0, -0.0][N - 1]",
    "[1, True][N - 1]",
    "[[1], (1,)][N - 1]",
    "[['ab', 'c'], ['a', 'bc']][N - 1]",
    "'x' * 5000 + str(N)",
    "bytes([N])",
    "bytearray([N])",
    "{'a', 'b', str(N)}",
    "frozenset({('a', N), ('b', 0)})",
    "dict([('a', 1), ('b', 2)][:: 3 - 2 * N])",
    "types.MappingProxyType({'a': N})",
    "{'a': N}.values()",
    "collections.OrderedDict(a=N)",
    "collections.defaultdict([int, list][N - 1])",
    "collections.deque([0], maxlen=N)",
    "collections.Counter(a=N)",
    "array.array('i', [N])",
    "range(N)",
    "slice(N)",
    "decimal.Decimal(N)",
    "fractions.Fraction(N, 7)",
    "datetime.datetime(2025, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=N)))",
    "datetime.time(N)",
    "uuid.UUID(int=N)",
    "ipaddress.ip_address(N)",
    "pathlib.Path('data', str(N))",
    "re.compile('a' * 300 + str(N))",
    "re.compile('a', [re.I, re.M][N - 1])",
    "string.Template(f'$name {N}')",
    "settings(N)",
    "argparse.Namespace(limit=N)",
    "types.SimpleNamespace(limit=N, lock=threading.Lock(), log=logging.getLogger('job'))",
    "operator.itemgetter(N)",
    "[operator.lt, operator.gt][N - 1]",
    "[str.upper, str.lower][N - 1]",
    "str(N).join",
    "functools.partial(max, N)",
    "functools.lru_cache(adder(N))",
    "ValueError(N)",
    "Plain(N)",
    "Plain(N).__init__",
    "Slotted(N)",
    "Forgetful(N)",
    "Listing([N])",
    "Record(N)",
    "Pair(N)",
    "Colour(N)",
    "[Plain, Slotted][N - 1]",
    "local_class(N)",
    "with_fields(N, 0)",
    "with_fields(0, N)",
    "ring(N)",
    "rewired(N)",
    "chain(N)",
    "adder(N)",
    "with_default(N)",
    "[lambda x: x < 1, lambda x: x > 1][N - 1]",
]

LIBRARIES = """
import attrs, duckdb, numpy as np, pandas as pd, polars as pl, pyarrow as pa, pyarrow.compute as pc
from pyspark.sql import functions as f, types as t
"""

OF_LIBRARIES = [
    "pl.col('day').str.to_date(['%d/%m/%Y', '%m/%d/%Y'][N - 1])",
    "pl.col('x').is_in([0] * 50 + [N] + [0] * 50)",
    "pl.col('x').round(N)",
    "pl.DataFrame({'x': [0] * 50 + [N] + [0] * 50})",
    "pl.LazyFrame({'x': [1]}).head(N)",
    "pl.Schema({'x': pl.Decimal(9, N)})",
    "pc.field('x').isin([0] * 50 + [N] + [0] * 50)",
    "pa.table({'x': [0] * 50 + [N] + [0] * 50})",
    "pa.schema([('x', pa.decimal128(9, N))])",
    "np.insert(np.zeros(5000), 2500, N)",
    "np.full((3, 3), N).T[::2]",
    "np.float32(N)",
    "pd.DataFrame({'x': ['a'] * 50 + [str(N)] + ['a'] * 50})",
    "pd.Timestamp(N)",
    "duckdb.ColumnExpression('x') > duckdb.ConstantExpression(N)",
    "t.StructType([t.StructField('x', t.DecimalType(9, N))])",
    "with_attrs(N)",
    "f.udf(adder(N), t.LongType())",
]

# These cannot tell their values.
CLIENTS = ["sqlite3.connect(':memory:', timeout=N)", "duckdb.connect(config={'threads': N})"]
UNREADABLE = [
    "pl.col('x').map_batches(adder(N), pl.Int64)",
    "(N for _ in range(1))",
    "duckdb.sql(f'SELECT {N}')",
    "pa.table({'x': [N]}).to_reader()",
]
