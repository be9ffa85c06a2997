"""Strings, numbers, dates and regular expressions."""

TABLE = r"""
[String]
::new(char[]) String = java.from_chars(a)
::new(byte[], charset) String = a.decode(b, "replace")
::new(byte[]) String = a.decode("utf-8", "replace")
::valueOf(char[]) String = java.from_chars(a)
::valueOf(text) String = a
::join(String, items<String>) String = a.join(b)
::join(String, text...) String = a.join([*rest])
length() int = java.length(this)
isEmpty() boolean = this == ""
isBlank() boolean = java.is_blank(this)
charAt(int) char = java.char_at(this, a)
substring(int) String = java.substring(this, a)
substring(int, int) String = java.substring(this, a, b)
indexOf(String) int = java.index_of(this, a)
indexOf(char) int = java.index_of(this, a)
indexOf(String, int) int = java.index_of(this, a, b)
indexOf(char, int) int = java.index_of(this, a, b)
lastIndexOf(String) int = java.last_index_of(this, a)
lastIndexOf(char) int = java.last_index_of(this, a)
contains(text) boolean = a in this
startsWith(String) boolean = this.startswith(a)
endsWith(String) boolean = this.endswith(a)
equalsIgnoreCase(String) boolean = java.equals_ignore_case(this, a)
compareTo(String) int = java.compare_strings(this, a)
hashCode() int = java.hash_code(this)
toLowerCase() String = this.lower()
toLowerCase(Locale) String = this.lower()
toUpperCase() String = this.upper()
toUpperCase(Locale) String = this.upper()
trim() String = java.trim(this)
strip() String = java.strip(this)
concat(String) String = this + a
repeat(int) String = this * a
replace(text, text) String = this.replace(a, b)
replaceAll(regex, String) String = java.replace_all(this, a, b)
replaceFirst(regex, String) String = java.replace_first(this, a, b)
matches(regex) boolean = java.matches(this, a)
split(regex) String[] = java.split(this, a)
split(regex, int) String[] = java.split(this, a, b)
toCharArray() char[] = list(java.chars(this))
chars() Stream<Integer> = map(ord, java.chars(this))
lines() Stream<String> = java.lines(io.StringIO(this, newline=""))
getBytes() byte[] = this.encode("utf-8", "replace")
getBytes(charset) byte[] = this.encode(a, "replace")

[Locale]
::ROOT|US|ENGLISH|UK Locale = None

[StringBuilder StringBuffer]
::new() StringBuilder = java.StringBuilder()
::new(int) StringBuilder = java.StringBuilder()
::new(String) StringBuilder = java.StringBuilder(a)
append(text) StringBuilder = this.append(a)
reverse() StringBuilder = this.reverse()
length() int = len(this)
charAt(int) char = java.char_at(str(this), a)
setLength(int) void = this.set_length(a)

[Strings]
::isNullOrEmpty(String) boolean = not a
::nullToEmpty(String) String = a or ""
::emptyToNull(String) String? = a or None
::repeat(String, int) String = a * b
::padStart(String, int, char) String = java.from_chars(java.chars(a).rjust(b, c))
::padEnd(String, int, char) String = java.from_chars(java.chars(a).ljust(b, c))

[StringUtils]
::EMPTY String = ""
::isEmpty(String) boolean = not a
::isNotEmpty(String) boolean = bool(a)
::isBlank(String) boolean = java.is_blank(a)
::isNotBlank(String) boolean = not java.is_blank(a)
::defaultString(String) String = a or ""
::trimToEmpty(String) String = java.trim(a or "")
::trimToNull(String) String? = java.trim(a or "") or None

[Splitter]
::on(text) Splitter = java.Splitter(a)
trimResults() Splitter = this.trim_results()
omitEmptyStrings() Splitter = this.omit_empty_strings()
split|splitToList(String) List<String> = this.split(a)

[Joiner]
::on(text) Joiner = a
join(items<String>) String = this.join(a)

[Character]
::isDigit(char) boolean = a.isdecimal()
::isLetter(char) boolean = a.isalpha()
::isLetterOrDigit(char) boolean = a.isalpha() or a.isdecimal()
::isWhitespace(char) boolean = java.is_blank(a)
::isUpperCase(char) boolean = a.isupper()
::isLowerCase(char) boolean = a.islower()
::toUpperCase(char) char = java.upper_char(a)
::toLowerCase(char) char = java.lower_char(a)
::toString(char) String = a

[Pattern]
::CASE_INSENSITIVE PatternFlag = "(?i)"
::DOTALL PatternFlag = "(?s)"
::compile(regex) Pattern = a
::compile(regex, PatternFlag) Pattern = b + a
::matches(regex, String) boolean = java.matches(b, a)
::quote(String) String = "\\Q" + a.replace("\\E", "\\E\\\\E\\Q") + "\\E"
matcher(String) Matcher = java.Matcher(this, a)
split(String) String[] = java.split(a, this)
pattern() String = this

[Matcher]
find() boolean = this.find()
matches() boolean = this.matches()
lookingAt() boolean = this.looking_at()
group() String = this.group()
group(any) String? = this.group(a)
start() int = this.start()
end() int = this.end()
replaceAll(String) String = this.replace_all(a)
replaceFirst(String) String = this.replace_first(a)

[Boolean]
::TRUE Boolean = True
::FALSE Boolean = False
::parseBoolean|valueOf(String) boolean = java.equals_ignore_case("true", a)
::valueOf(boolean) Boolean = a
::toString(text) String = a
booleanValue() boolean = this

[Integer]
::MIN_VALUE int = java.INT_MIN
::MAX_VALUE int = java.INT_MAX
::parseInt(String) int = java.parse_int(a)
::valueOf(String) Integer = java.parse_int(a)
::valueOf(int) Integer = a
::sum(int, int) int = a + b
::max(int, int) int = max(a, b)
::min(int, int) int = min(a, b)
::toHexString(int) String = hex(a & 0xFFFFFFFF)[2:]
intValue() int = this

[Long]
::MIN_VALUE long = java.LONG_MIN
::MAX_VALUE long = java.LONG_MAX
::parseLong(String) long = java.parse_int(a, bits=64)
::valueOf(String) Long = java.parse_int(a, bits=64)
::valueOf(long) Long = a
::sum(long, long) long = a + b
::max(long, long) long = max(a, b)
::min(long, long) long = min(a, b)
::toHexString(long) String = hex(a & 0xFFFFFFFFFFFFFFFF)[2:]
intValue() int = java.int32(this)

[Integer Long]
::toString(text) String = a
::compare(long, long) int = java.compare(a, b)
compareTo(long) int = java.compare(this, a)
longValue() long = this

[Double]
::NaN double = math.nan
::POSITIVE_INFINITY double = math.inf
::NEGATIVE_INFINITY double = -math.inf
::MAX_VALUE double = sys.float_info.max
::MIN_VALUE double = math.ulp(0.0)
::parseDouble(String) double = java.parse_double(a)
::valueOf(String) Double = java.parse_double(a)
::valueOf(double) Double = a
::toString(double) String = java.to_string(a)
::sum(double, double) double = a + b
::compare(double, double) int = java.compare_doubles(a, b)
::isNaN(number) boolean = math.isnan(a)
::isInfinite(number) boolean = math.isinf(a)
::isFinite(number) boolean = math.isfinite(a)
isNaN() boolean = math.isnan(this)
isInfinite() boolean = math.isinf(this)
intValue() int = java.to_int(this)
longValue() long = java.to_long(this)
doubleValue() double = this

[Number]
doubleValue() double = float(this)

[Math]
::PI double = math.pi
::E double = math.e
::abs(int) int = abs(a)
::abs(long) long = abs(a)
::abs(float) float = abs(a)
::abs(double) double = abs(a)
::max(int, int) int = max(a, b)
::max(long, long) long = max(a, b)
::max(float, float) float = java.fmax(a, b)
::max(double, double) double = java.fmax(a, b)
::min(int, int) int = min(a, b)
::min(long, long) long = min(a, b)
::min(float, float) float = java.fmin(a, b)
::min(double, double) double = java.fmin(a, b)
::floorDiv(int, int) int = a // b
::floorDiv(long, long) long = a // b
::floorMod(long, int) int = a % b
::floorMod(long, long) long = a % b
::toIntExact(long) int = java.to_int_exact(a)
::round(float) int = java.to_int(java.round_half_up(a))
::round(double) long = java.round_half_up(a)
::floor(number) double = java.floor(a)
::ceil(number) double = java.ceil(a)
::pow(number, number) double = java.power(a, b)
::sqrt(number) double = java.sqrt(a)
::exp(number) double = java.exp(a)
::log(number) double = java.log(a)
::log10(number) double = java.log10(a)
::sin(number) double = math.sin(a)
::cos(number) double = math.cos(a)
::tan(number) double = math.tan(a)
::asin(number) double = java.asin(a)
::acos(number) double = java.acos(a)
::atan(number) double = math.atan(a)
::atan2(number, number) double = math.atan2(a, b)
::hypot(number, number) double = math.hypot(a, b)
::toRadians(number) double = math.radians(a)
::toDegrees(number) double = math.degrees(a)

[BigDecimal]
::ZERO BigDecimal = Decimal(0)
::ONE BigDecimal = Decimal(1)
::TEN BigDecimal = Decimal(10)
::new(String) BigDecimal = java.parse_decimal(a)
::new(number) BigDecimal = Decimal(a)
::valueOf(long) BigDecimal = Decimal(a)
::valueOf(double) BigDecimal = Decimal(java.to_string(a))
add(BigDecimal) BigDecimal = java.EXACT.add(this, a)
subtract(BigDecimal) BigDecimal = java.EXACT.subtract(this, a)
multiply(BigDecimal) BigDecimal = java.multiply(this, a)
divide(BigDecimal, int, RoundingMode) BigDecimal = java.divide_decimals(this, a, b, c)
setScale(int, RoundingMode) BigDecimal = java.set_scale(this, a, b)
negate() BigDecimal = java.EXACT.minus(this)
abs() BigDecimal = java.EXACT.abs(this)
compareTo(BigDecimal) int = java.compare(this, a)
signum() int = java.compare(this, 0)
longValue() long = java.int64(int(this))
intValue() int = java.int32(int(this))
toPlainString() String = "{:f}".format(this)

[RoundingMode]
::HALF_UP|HALF_DOWN|HALF_EVEN|UP|DOWN|CEILING|FLOOR RoundingMode = decimal.ROUND_NAME

[LocalDate]
::of(int, int, int) LocalDate = datetime.date(a, b, c)
::parse(String) LocalDate = java.parse_date(a)
::now() LocalDate = datetime.date.today()
plusDays(long) LocalDate = this + datetime.timedelta(days=a)
minusDays(long) LocalDate = this - datetime.timedelta(days=a)
plusWeeks(long) LocalDate = this + datetime.timedelta(weeks=a)
minusWeeks(long) LocalDate = this - datetime.timedelta(weeks=a)
plusMonths(long) LocalDate = java.plus_months(this, a)
minusMonths(long) LocalDate = java.plus_months(this, -a)
plusYears(long) LocalDate = java.plus_months(this, 12 * a)
minusYears(long) LocalDate = java.plus_months(this, -12 * a)
withDayOfMonth(int) LocalDate = this.replace(day=a)
getYear() int = this.year
getMonthValue() int = this.month
getDayOfMonth() int = this.day
isBefore(LocalDate) boolean = this < a
isAfter(LocalDate) boolean = this > a
isEqual(LocalDate) boolean = this == a

[ChronoUnit]
::DAYS Days = None

[Days]
between(LocalDate, LocalDate) long = (b - a).days

[Date]
::valueOf(LocalDate) Date = a
::valueOf(String) Date = java.parse_date(a)
toLocalDate() LocalDate = this

[Timestamp]
::valueOf(String) Timestamp = datetime.datetime.fromisoformat(a)
before(Timestamp) boolean = this < a
after(Timestamp) boolean = this > a
getTime() long = round(this.timestamp() * 1_000_000) // 1000

[TimeUnit]
::SECONDS TimeUnit = 1
::MINUTES TimeUnit = 60
::HOURS TimeUnit = 3600
::DAYS TimeUnit = 86400
toSeconds(long) long = a * this
toMillis(long) long = a * this * 1000

[UUID]
::randomUUID() UUID = uuid.uuid4()

[Enum]
name() String = this.name

[Objects]
::isNull(any) boolean = a is None
::nonNull(any) boolean = a is not None
::toString(text) String = a
::requireNonNullElse(T, T) T = java.or_else(a, b)

[MoreObjects]
::firstNonNull(T, T) T = java.or_else(a, b)

[System]
::lineSeparator() String = "\n"

[System.out]
::println(text...) void = print(*rest)
::print(text) void = print(a, end="")

[System.err]
::println(text...) void = print(*rest, file=sys.stderr)

[Throwable]
printStackTrace() void = logging.getLogger(__name__).error("%s", this, exc_info=True)

[LoggerFactory]
::getLogger(String) Logger = logging.getLogger(a)
::getLogger(Class) Logger = logging.getLogger(__name__)

[Logger]
isDebugEnabled|isTraceEnabled() boolean = this.isEnabledFor(logging.DEBUG)
isInfoEnabled() boolean = this.isEnabledFor(logging.INFO)
"""
