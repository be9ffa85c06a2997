"""Objects, enums, the console and logs."""

TABLE = r"""
[UUID]
::randomUUID() UUID = uuid.uuid4()
::nameUUIDFromBytes(byte[]) UUID = uuid.UUID(bytes=java.Digest("md5").digest(a), version=3)

[SafeArg UnsafeArg]
::of(String, any) String = "{}={}".format(a, b)

[Enum]
name() String = this.name
compareTo(any) int = java.natural_order(this) - java.natural_order(java.require(a))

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
::arraycopy(any, int, any, int, int) void = java.array_copy(a, b, c, d, e)
::lineSeparator() String = "\n"

[System.out]
::println(text...) void = print(*rest)
::print(text) void = print(a, end="")

[System.err]
::println(text...) void = print(*rest, file=sys.stderr)

[Throwable]
printStackTrace() void = logging.getLogger(__name__).error("%s", this, exc_info=True)

[LoggerFactory LogManager Logger SafeLoggerFactory]
::getLogger|get(String) Logger = logging.getLogger(a)
::getLogger|get(Class) Logger = logging.getLogger(__name__)

[SparkSessionExtension SparkSessionResource]
::get() SparkSession = SparkSession.active()

[Logger]
isDebugEnabled|isTraceEnabled() boolean = this.isEnabledFor(logging.DEBUG)
isInfoEnabled() boolean = this.isEnabledFor(logging.INFO)
"""
