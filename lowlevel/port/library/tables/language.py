"""Objects, enums, the console and logs."""

TABLE = r"""
[UUID]
::randomUUID() UUID = uuid.uuid4()

[Enum]
name() String = this.name

[Objects]
::isNull(any) boolean = a is None
::nonNull(any) boolean = a is not None
::toString(text) String = a
::toString(String, String) String = java.or_else(a, b)
::requireNonNullElse(T, T) T = java.or_else(a, b)

[MoreObjects]
::firstNonNull(T, T) T = java.or_else(a, b)

[System]
::currentTimeMillis() long = time.time_ns() // 1_000_000
::nanoTime() long = time.monotonic_ns()
::lineSeparator() String = "\n"

[System.out]
::println(text...) void = print(*rest)
::print(text) void = print(a, end="")

[System.err]
::println(text...) void = print(*rest, file=sys.stderr)

[Throwable]
printStackTrace() void = logging.getLogger(__name__).error("%s", this, exc_info=True)

[LoggerFactory LogManager Logger]
::getLogger(String) Logger = logging.getLogger(a)
::getLogger(Class) Logger = logging.getLogger(__name__)

[SparkSessionExtension SparkSessionResource]
::get() SparkSession = SparkSession.active()

[Logger]
isDebugEnabled|isTraceEnabled() boolean = this.isEnabledFor(logging.DEBUG)
isInfoEnabled() boolean = this.isEnabledFor(logging.INFO)
"""
