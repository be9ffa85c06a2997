"""Numbers and booleans."""

TABLE = """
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
compareTo(double) int = java.compare_doubles(this, a)
isNaN() boolean = math.isnan(this)
isInfinite() boolean = math.isinf(this)
intValue() int = java.to_int(this)
longValue() long = java.to_long(this)
doubleValue() double = this

[AtomicInteger]
::new(int...) AtomicInteger = java.Counter(*rest)
get() int = this.value
set(int) void = this.set(a)
addAndGet(int) int = this.add(a)
incrementAndGet() int = this.add(1)
getAndIncrement() int = this.add(1) - 1 || this.add(1)

[AtomicLong]
::new(long...) AtomicLong = java.Counter(*rest)
get() long = this.value
set(long) void = this.set(a)
addAndGet(long) long = this.add(a)
incrementAndGet() long = this.add(1)
getAndIncrement() long = this.add(1) - 1 || this.add(1)

[Number]
intValue() int = java.whole(this, 32)
longValue() long = java.whole(this, 64)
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
::valueOf(double) BigDecimal = java.parse_decimal(java.to_string(a))
add(BigDecimal) BigDecimal = java.EXACT.add(this, a)
subtract(BigDecimal) BigDecimal = java.EXACT.subtract(this, a)
multiply(BigDecimal) BigDecimal = java.multiply(this, a)
divide(BigDecimal, int, RoundingMode) BigDecimal = java.divide_decimals(this, a, b, c)
setScale(int, RoundingMode) BigDecimal = java.set_scale(this, a, b)
negate() BigDecimal = java.EXACT.minus(this)
abs() BigDecimal = java.EXACT.abs(this)
compareTo(BigDecimal) int = java.compare(this, a)
max(BigDecimal) BigDecimal = max(this, a)
min(BigDecimal) BigDecimal = min(this, a)
stripTrailingZeros() BigDecimal = java.EXACT.normalize(this)
signum() int = java.compare(this, 0)
longValue() long = java.int64(int(this))
intValue() int = java.int32(int(this))
toPlainString() String = "{:f}".format(this)

[RoundingMode]
::HALF_UP|HALF_DOWN|HALF_EVEN|UP|DOWN|CEILING|FLOOR RoundingMode = decimal.ROUND_NAME
"""
