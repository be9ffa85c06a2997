"""Java's static types, on which the meaning of `/`, `+`, `==` and every overload depends."""

from __future__ import annotations

import re

from attrs import frozen

_BOXES = {
    "Boolean": "boolean",
    "Byte": "byte",
    "Character": "char",
    "Double": "double",
    "Float": "float",
    "Integer": "int",
    "Long": "long",
    "Short": "short",
}
_PRIMITIVES = {primitive: box for box, primitive in _BOXES.items()}
NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")

_CHILDREN = {
    "Iterable": "Collection Seq",
    "Collection": "List Set Queue",
    "List": "ArrayList LinkedList ImmutableList Stack",
    "Queue": "Deque",
    "Deque": "ArrayDeque LinkedList",
    "Set": "HashSet LinkedHashSet SortedSet ImmutableSet",
    "SortedSet": "NavigableSet EnumSet",
    "NavigableSet": "TreeSet",
    "Map": "HashMap LinkedHashMap SortedMap ImmutableMap",
    "SortedMap": "NavigableMap EnumMap",
    "NavigableMap": "TreeMap",
    "Seq": "Buffer WrappedArray ArraySeq",
    "Stream": "IntStream LongStream DoubleStream",
    "Optional": "OptionalInt OptionalLong OptionalDouble",
    "Iterator": "AbstractIterator",
    "CharSequence": "String StringBuilder",
    "StringBuilder": "StringBuffer",
    "Number": "Byte Short Integer Long Float Double BigDecimal",
    "Enum": "ReadRange WriteMode DataFrameModificationType FilesModificationType IncrementalOptions DayOfWeek Month",
    "Temporal": "LocalDate LocalDateTime LocalTime ZonedDateTime Instant YearMonth",
    "ZonedDateTime": "OffsetDateTime",
    "ZoneId": "ZoneOffset",
    "java.util.Date": "Date Timestamp",
    "Calendar": "GregorianCalendar",
    "DateFormat": "SimpleDateFormat",
    "InputStream": "BufferedInputStream ByteArrayInputStream GZIPInputStream ZipInputStream",
    "OutputStream": "BufferedOutputStream ByteArrayOutputStream GZIPOutputStream ZipOutputStream",
    "Reader": "BufferedReader InputStreamReader StringReader",
    "Writer": "BufferedWriter OutputStreamWriter PrintWriter StringWriter",
    "DataType": "StructType ArrayType MapType StringType BooleanType BinaryType DateType TimestampType NumericType",
    "NumericType": "ByteType ShortType IntegerType LongType FloatType DoubleType DecimalType",
    "Encoder": "ExpressionEncoder",
    "Row": "GenericRow GenericRowWithSchema",
    "JavaSparkContext": "SparkContext",
    "Logger": "SafeLogger",
    "NumberFormat": "DecimalFormat",
    "SparkSession": "SQLContext",
    "Transform": "LowLevelTransform HighLevelTransform",
    "Throwable": "Exception AssertionError",
    "Exception": "RuntimeException IOException AnalysisException ParseException",
    "RuntimeException": "IllegalArgumentException IllegalStateException UnsupportedOperationException "
    "NullPointerException SafeRuntimeException "
    "UncheckedIOException ArithmeticException IndexOutOfBoundsException NoSuchElementException DateTimeException",
    "IllegalStateException": "SafeIllegalStateException",
    "DateTimeException": "DateTimeParseException",
    "IllegalArgumentException": "NumberFormatException SafeIllegalArgumentException",
    "IndexOutOfBoundsException": "ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException",
}
LIBRARY_PARENTS = {
    name: [parent for parent, children in _CHILDREN.items() if name in children.split()]
    for name in " ".join(_CHILDREN.values()).split()
}
# What Foundry's tests take their Spark session from.
TEST_SESSIONS = ("SparkSessionExtension", "SparkSessionResource")


@frozen
class Type:
    """A library type goes by its simple name, a class of the source tree by its qualified one, an array by `[]`."""

    name: str
    arguments: tuple[Type, ...] = ()

    @classmethod
    def parse(cls, spelling: str) -> Type:
        """The type that Java spells so, such as `Map<String,List<Row>>`."""
        if spelling.endswith("[]"):
            return array_of(cls.parse(spelling[:-2]))
        name, _, inside = spelling.partition("<")
        return cls(name, tuple(map(cls.parse, split_list(inside[:-1]))))

    @property
    def primitive(self) -> str:
        """The name with any box taken off."""
        return _BOXES.get(self.name, self.name)

    @property
    def is_primitive(self) -> bool:
        return self.name in _PRIMITIVES

    @property
    def is_number(self) -> bool:
        return self.primitive in NUMBERS

    @property
    def is_integral(self) -> bool:
        return self.primitive in NUMBERS[:5]

    @property
    def boxed(self) -> Type:
        return Type(_PRIMITIVES[self.name]) if self.is_primitive else self

    @property
    def element(self) -> Type:
        return self.argument(0)

    def argument(self, index: int) -> Type:
        return self.arguments[index] if index < len(self.arguments) else OBJECT

    def __str__(self) -> str:
        if self.name == "[]":
            return f"{self.element}[]"
        return self.name + (f"<{', '.join(map(str, self.arguments))}>" if self.arguments else "")


def array_of(element: Type) -> Type:
    return Type("[]", (element,))


def promoted(*types: Type) -> Type:
    """The type in which Java does arithmetic on operands of these types."""
    return Type(max(("int", *(each.primitive for each in types)), key=NUMBERS.index))


def split_list(spelling: str) -> list[str]:
    """Splits `A,Map<B,C>` at the commas that are outside angle brackets."""
    items, depth = [""], 0
    for token in re.findall(r"[<>,]|[^<>,\s]+", spelling):
        depth += (token == "<") - (token == ">")
        if token == "," and not depth:
            items.append("")
        else:
            items[-1] += token
    return [item for item in items if item]


BOOLEAN, CHAR, DOUBLE, INT, LONG, VOID = map(Type, ("boolean", "char", "double", "int", "long", "void"))
OBJECT, STRING, COLUMN, ROW = map(Type, ("Object", "String", "Column", "Row"))
FRAME = Type("Dataset", (ROW,))
NULL = Type("null")
LAMBDA = Type("lambda")
# The type that Java would infer from where the value goes, as for `row.getAs("x")`.
INFERRED = Type("?")

# Each functional interface: its method, its parameters and its result. A digit stands for that type argument.
_FUNCTIONAL = {
    "Function": "apply 0 1",
    "Function1": "apply 0 1",
    "Function2": "apply 0 1 2",
    "BiFunction": "apply 0 1 2",
    "UnaryOperator": "apply 0 0",
    "BinaryOperator": "apply 0 0 0",
    "Predicate": "test 0 boolean",
    "BiPredicate": "test 0 1 boolean",
    "Supplier": "get 0",
    "Consumer": "accept 0 void",
    "BiConsumer": "accept 0 1 void",
    "Runnable": "run void",
    "Comparator": "compare 0 0 int",
    "MapFunction": "call 0 1",
    "FilterFunction": "call 0 boolean",
    "ForeachFunction": "call 0 void",
    "FlatMapFunction": "call 0 Iterator<1>",
    "ReduceFunction": "call 0 0 0",
    "MapPartitionsFunction": "call Iterator<0> Iterator<1>",
    "ForeachPartitionFunction": "call Iterator<0> void",
    "MapGroupsFunction": "call 0 Iterator<1> 2",
    "FlatMapGroupsFunction": "call 0 Iterator<1> Iterator<2>",
    "Callable": "call 0",
    "IntPredicate": "test int boolean",
    "IntFunction": "apply int 0",
    "ToIntFunction": "applyAsInt 0 int",
    "ToLongFunction": "applyAsLong 0 long",
    "ToDoubleFunction": "applyAsDouble 0 double",
    "CharSource": "openStream Reader",
    **{f"UDF{count}": "call " + " ".join(map(str, range(count + 1))) for count in range(23)},
}


@frozen
class Signature:
    method: str
    parameters: tuple[Type, ...]
    result: Type


def functional(interface: Type) -> Signature | None:
    """The one method of a library interface that a lambda can stand for."""
    if interface.name not in _FUNCTIONAL:
        return None
    method, *slots = _FUNCTIONAL[interface.name].split()
    bound = {str(index): interface.argument(index) for index in range(len(slots) + 1)}
    *parameters, result = (substitute(Type.parse(slot), bound) for slot in slots)
    return Signature(method, tuple(parameters), result)


def substitute(pattern: Type, bound: dict[str, Type]) -> Type:
    return bound.get(pattern.name) or Type(pattern.name, tuple(substitute(each, bound) for each in pattern.arguments))
