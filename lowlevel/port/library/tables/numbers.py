"""Numbers and booleans."""

TABLE = """
[Boolean]
::TRUE Boolean = True
::FALSE Boolean = False
::parseBoolean|valueOf(String) boolean = java.equals_ignore_case("true", a)
::valueOf(boolean) Boolean = a
::toString(text) String = a
::compare(boolean, boolean) int = java.compare(a, b)
booleanValue() boolean = this

[Integer]
::MIN_VALUE int = java.INT_MIN
::MAX_VALUE int = java.INT_MAX
::parseInt(String) int = java.parse_int(a)
::valueOf(String) Integer = java.parse_int(a)
::valueOf(int) Integer = a
::parseInt|valueOf(String, int) int = java.parse_int(a, radix=b)
::toBinaryString(int) String = bin(a & 0xFFFFFFFF)[2:]
::signum(int) int = java.compare(a, 0)
::toHexString(int) String = hex(a & 0xFFFFFFFF)[2:]
intValue() int = this

[Long]
::MIN_VALUE long = java.LONG_MIN
::MAX_VALUE long = java.LONG_MAX
::parseLong(String) long = java.parse_int(a, bits=64)
::valueOf(String) Long = java.parse_int(a, bits=64)
::valueOf(long) Long = a
::parseLong|valueOf(String, int) long = java.parse_int(a, bits=64, radix=b)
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
::max(double, double) double = java.fmax(a, b)
::min(double, double) double = java.fmin(a, b)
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

[Float]
::parseFloat(String) float = java.float32(java.parse_double(a))
::valueOf(String) Float = java.float32(java.parse_double(a))
::valueOf(float) Float = a
::toString(text) String = a
::isNaN(number) boolean = math.isnan(a)
isNaN() boolean = math.isnan(this)

[AtomicInteger]
::new(int...) AtomicInteger = java.Counter(*rest)
get() int = this.value
set(int) void = this.set(a)
addAndGet(int) int = this.add(a)
incrementAndGet() int = this.add(1)
getAndIncrement() int = this.step(1)

[AtomicLong]
::new(long...) AtomicLong = java.Counter(*rest, bits=64)
get() long = this.value
set(long) void = this.set(a)
addAndGet(long) long = this.add(a)
incrementAndGet() long = this.add(1)
getAndIncrement() long = this.step(1)

[Number]
intValue() int = java.whole(this, 32)
longValue() long = java.whole(this, 64)
doubleValue() double = float(this)
floatValue() float = java.float32(float(this))

[Math]
::PI double = math.pi
::E double = math.e
::random() double = random.random()
::abs(float) float = abs(a)
::abs(double) double = abs(a)
::max(float, float) float = java.fmax(a, b)
::max(double, double) double = java.fmax(a, b)
::min(float, float) float = java.fmin(a, b)
::min(double, double) double = java.fmin(a, b)
::toIntExact(long) int = java.exact(a, 32)
::addExact(int, int) int = java.exact(a + b, 32)
::addExact(long, long) long = java.exact(a + b, 64)
::subtractExact(int, int) int = java.exact(a - b, 32)
::subtractExact(long, long) long = java.exact(a - b, 64)
::multiplyExact(int, int) int = java.exact(a * b, 32)
::multiplyExact(long, long) long = java.exact(a * b, 64)
::signum(double) double = java.signum(a)
::rint(double) double = java.rint(a)
::round(float) int = java.to_int(java.round_half_up(a))
::round(double) long = java.round_half_up(a)
::floor(double) double = java.floor(a)
::ceil(double) double = java.ceil(a)
::pow(number, number) double = java.power(a, b) ## last_digit
::sqrt(number) double = java.sqrt(a)
::exp(number) double = java.exp(a) ## last_digit
::log(number) double = java.log(a) ## last_digit
::log10(number) double = java.log10(a) ## last_digit
::sin(number) double = java.of_angle(math.sin, a) ## last_digit
::cos(number) double = java.of_angle(math.cos, a) ## last_digit
::tan(number) double = java.of_angle(math.tan, a) ## last_digit
::asin(number) double = java.asin(a) ## last_digit
::acos(number) double = java.acos(a) ## last_digit
::atan(number) double = math.atan(a) ## last_digit
::atan2(number, number) double = math.atan2(a, b) ## last_digit
::hypot(number, number) double = math.hypot(a, b) ## last_digit
::toRadians(number) double = math.radians(a)
::toDegrees(number) double = math.degrees(a)

[BigDecimal]
::ZERO BigDecimal = Decimal(0)
::ONE BigDecimal = Decimal(1)
::TEN BigDecimal = Decimal(10)
::new(String) BigDecimal = java.parse_decimal(a)
::new(long) BigDecimal = Decimal(a)
::new(double) BigDecimal = java.decimal_of(a)
::valueOf(long, int) BigDecimal = java.EXACT.scaleb(a, -b)
::valueOf(long) BigDecimal = Decimal(a)
::valueOf(double) BigDecimal = java.to_decimal(a)
add(BigDecimal) BigDecimal = java.EXACT.add(this, a)
subtract(BigDecimal) BigDecimal = java.EXACT.subtract(this, a)
multiply(BigDecimal) BigDecimal = java.multiply(this, a)
divide(BigDecimal, int, RoundingMode) BigDecimal = java.divide_decimals(this, a, b, c)
divide(BigDecimal, RoundingMode) BigDecimal = java.divide_to_scale(this, a, b)
divide(BigDecimal) BigDecimal = java.divide_exactly(this, a)
divide(BigDecimal, MathContext) BigDecimal = java.EXACT.plus(b.divide(this, a))
movePointLeft(int) BigDecimal = java.move_point(this, -a)
movePointRight(int) BigDecimal = java.move_point(this, a)
round(MathContext) BigDecimal = a.plus(this)
scale() int = java.scale_of(this)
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
::ROUND_HALF_UP|ROUND_HALF_DOWN|ROUND_HALF_EVEN|ROUND_UP|ROUND_DOWN RoundingMode = decimal.NAME
::ROUND_CEILING|ROUND_FLOOR RoundingMode = decimal.NAME

[MathContext]
::DECIMAL32 MathContext = decimal.Context(prec=7)
::DECIMAL64 MathContext = decimal.Context(prec=16)
::DECIMAL128 MathContext = decimal.Context(prec=34)

[RoundingMode]
::HALF_UP|HALF_DOWN|HALF_EVEN|UP|DOWN|CEILING|FLOOR RoundingMode = decimal.ROUND_NAME
"""
