"""Dates, times and durations."""

_UNITS = {
    "LocalDate": "Days Weeks Months Years",
    "YearMonth": "Months Years",
    "LocalTime": "Hours Minutes Seconds",
    "LocalDateTime": "Days Weeks Months Years Hours Minutes Seconds Millis",
    "ZonedDateTime": "Days Weeks Months Years Hours Minutes Seconds Millis",
    "OffsetDateTime": "Days Weeks Months Years Hours Minutes Seconds Millis",
    "Instant": "Days Hours Minutes Seconds Millis",
}
_PARSED = {"LocalDate": "date", "LocalTime": "time", "LocalDateTime": "date_time", "YearMonth": "month"}
_PARSED |= dict.fromkeys(("ZonedDateTime", "OffsetDateTime"), "zoned")
_SECONDS = {"Days": 86400, "Hours": 3600, "Minutes": 60, "Seconds": 1}

_STEPS = "".join(
    f"\n[{kind}]\n{verb}{unit}(long) {kind} = java.{verb}(this, {unit.lower()}=a)"
    + " ## far_date" * (kind.endswith("DateTime") or kind == "Instant")
    for kind, units in _UNITS.items()
    for unit in units.split()
    for verb in ("plus", "minus")
)
_OF_EACH = "".join(
    f"""
[{kind}]
::parse(String) {kind}! = java.parse_iso(a, "{parsed}")
::parse(String, DateTimeFormatter) {kind}! = b.parse(a, "{parsed}")
"""
    for kind, parsed in _PARSED.items()
)
_WITH_DAYS = "".join(
    f"""
[{kind}]
withYear(int) {kind} = java.with_date(this, year=a)
withMonth(int) {kind} = java.with_date(this, month=a)
withDayOfMonth(int) {kind} = java.with_date(this, day=a)
with(TemporalAdjuster) {kind} = a(this)
with(DayOfWeek) {kind} = java.weekday(a, "same_week")(this)
getDayOfMonth() int = this.day
getDayOfYear() int = this.timetuple().tm_yday
getDayOfWeek() DayOfWeek = java.DayOfWeek(this.isoweekday())
get(TemporalField) int = a(this)
"""
    for kind in ("LocalDate", "LocalDateTime", "ZonedDateTime", "OffsetDateTime")
)
_WITH_TIMES = "".join(
    f"""
[{kind}]
truncatedTo(ChronoUnit) {kind} = java.truncated(this, a)
plus(Duration) {kind} = java.plus(this, micros=java.micros(a)) ## far_date
minus(Duration) {kind} = java.minus(this, micros=java.micros(a)) ## far_date
withHour(int) {kind} = this.replace(hour=java.time_of(a, 0).hour)
withMinute(int) {kind} = this.replace(minute=java.time_of(0, a).minute)
withSecond(int) {kind} = this.replace(second=java.time_of(0, 0, a).second)
withNano(int) {kind} = this.replace(microsecond=java.time_of(0, 0, 0, a).microsecond)
getHour() int = this.hour
getMinute() int = this.minute
getSecond() int = this.second
"""
    for kind in ("LocalTime", "LocalDateTime", "ZonedDateTime", "OffsetDateTime", "Instant")
)
_DURATIONS = "\n[Duration]" + "".join(
    f"""
::of{unit}(long) Duration = datetime.timedelta({unit.lower()}=a)
plus{unit}(long) Duration = this + datetime.timedelta({unit.lower()}=a)
to{unit}() long = java.div(java.micros(this) // 1_000_000, {seconds})"""
    for unit, seconds in _SECONDS.items()
)

TABLE = (
    _STEPS
    + _OF_EACH
    + _WITH_DAYS
    + _WITH_TIMES
    + _DURATIONS
    + """
::ZERO Duration = datetime.timedelta()
::ofMillis(long) Duration = datetime.timedelta(milliseconds=a)
::between(Temporal, Temporal) Duration = java.elapsed(a, b)
getSeconds() long = java.micros(this) // 1_000_000
toMillis() long = java.div(java.micros(this), 1000)
plus(Duration) Duration = this + a
minus(Duration) Duration = this - a
abs() Duration = abs(this)
isNegative() boolean = this < datetime.timedelta()
isZero() boolean = this == datetime.timedelta()
compareTo(Duration) int = java.compare(this, a) ## sign_only

[ZonedDateTime]
isBefore(Temporal) boolean = java.instant(this) < java.instant(a)
isAfter(Temporal) boolean = java.instant(this) > java.instant(a)
isEqual(Temporal) boolean = java.instant(this) == java.instant(a)

[Instant]
format(DateTimeFormatter) String = a.format_instant(this)

[Temporal]
isBefore(Temporal) boolean = this < a
isAfter(Temporal) boolean = this > a
isEqual(Temporal) boolean = this == java.require(a)
compareTo(Temporal) int = java.compare(this, a) ## sign_only
until(Temporal, ChronoUnit) long = java.between(this, a, b)
format(DateTimeFormatter) String = a.format(this)
getYear() int = this.year
getMonthValue() int = this.month
getMonth() Month = java.Month(this.month)
lengthOfMonth() int = java.length_of_month(this)
isLeapYear() boolean = calendar.isleap(this.year)

[LocalDate]
::of(int, int, int) LocalDate = java.date_of(a, b, c)
::of(int, Month, int) LocalDate = java.date_of(a, b.value, c)
::ofEpochDay(long) LocalDate = java.plus(datetime.date(1970, 1, 1), days=a)
::now() LocalDate = datetime.date.today()
::now(ZoneId) LocalDate = datetime.datetime.now(a).date()
toEpochDay() long = java.between(datetime.date(1970, 1, 1), this, "days")
datesUntil(LocalDate) Stream<LocalDate> = java.dates_until(this, a)
until(LocalDate) Period = java.period(this, a)
atStartOfDay() LocalDateTime = java.at(this)
atStartOfDay(ZoneId) ZonedDateTime = java.at(this, zone=a)
atTime(LocalTime) LocalDateTime = java.at(this, a)
atTime(int, int, int...) LocalDateTime = java.at(this, java.time_of(a, b, *rest))

[LocalTime]
::MIDNIGHT|MIN LocalTime = datetime.time.min
::NOON LocalTime = datetime.time(12)
::of(int, int, int...) LocalTime = java.time_of(a, b, *rest)

[LocalDateTime]
::of(LocalDate, LocalTime) LocalDateTime = java.at(a, b)
::of(int, int, int, int, int...) LocalDateTime = java.at(java.date_of(a, b, c), java.time_of(d, *rest))
::now() LocalDateTime = datetime.datetime.now()
::now(ZoneId) LocalDateTime = datetime.datetime.now(a).replace(tzinfo=None)
::ofInstant(Instant, ZoneId) LocalDateTime = a.astimezone(b).replace(tzinfo=None)
atZone(ZoneId) ZonedDateTime = java.in_zone(this, a)
atOffset(ZoneId) OffsetDateTime = this.replace(tzinfo=a)
toInstant(ZoneId) Instant = java.instant(this.replace(tzinfo=a))
toEpochSecond(ZoneId) long = java.epoch_millis(this.replace(tzinfo=a)) // 1000

[LocalDateTime ZonedDateTime]
toLocalDate() LocalDate = this.date()
toLocalTime() LocalTime = this.time()

[ZonedDateTime]
::now() ZonedDateTime = datetime.datetime.now(java.zone())
::now(ZoneId) ZonedDateTime = datetime.datetime.now(a)
::of(LocalDateTime, ZoneId) ZonedDateTime = java.in_zone(a, b)
::ofInstant(Instant, ZoneId) ZonedDateTime = a.astimezone(b)
withZoneSameInstant(ZoneId) ZonedDateTime = this.astimezone(a)
withOffsetSameInstant(ZoneId) OffsetDateTime = this.astimezone(a)
toLocalDateTime() LocalDateTime = this.replace(tzinfo=None)
toInstant() Instant = java.instant(this)
toEpochSecond() long = java.epoch_millis(this) // 1000

[Instant]
::EPOCH Instant = java.instant_of(0)
::now() Instant = datetime.datetime.now(datetime.timezone.utc)
::ofEpochMilli(long) Instant! = java.instant_of(a)
::ofEpochSecond(long) Instant! = java.instant_of(a * 1000)
::parse(String) Instant! = java.parse_iso(a, "instant")
toEpochMilli() long = java.epoch_millis(this)
getEpochSecond() long = java.epoch_millis(this) // 1000
atZone(ZoneId) ZonedDateTime = this.astimezone(a)
atOffset(ZoneId) OffsetDateTime = this.astimezone(a)

[YearMonth]
::of(int, int) YearMonth = java.date_of(a, b, 1)
::from(Temporal) YearMonth = java.month_of(a)
::now() YearMonth = datetime.date.today().replace(day=1)
atDay(int) LocalDate = java.with_date(this, day=a)
atEndOfMonth() LocalDate = java.last_day_of_month(this)

[Period]
::between(LocalDate, LocalDate) Period = java.period(a, b)
getYears() int = this.years
getMonths() int = this.months
getDays() int = this.days

[ZoneId]
::of(String) ZoneId = java.zone(java.require(a))
::systemDefault() ZoneId = java.zone()

[ZoneOffset]
::UTC ZoneOffset = datetime.timezone.utc
::ofHours(int) ZoneOffset = datetime.timezone(datetime.timedelta(hours=a))

[DayOfWeek]
::MONDAY|TUESDAY|WEDNESDAY|THURSDAY|FRIDAY|SATURDAY|SUNDAY DayOfWeek = java.DayOfWeek.NAME

[Month]
::JANUARY|FEBRUARY|MARCH|APRIL|MAY|JUNE|JULY|AUGUST|SEPTEMBER|OCTOBER|NOVEMBER|DECEMBER Month = java.Month.NAME

[TextStyle]
::FULL TextStyle = None
::SHORT TextStyle = 3

[Year]
::now() Year = datetime.date.today().year
getValue() int = this

[WeekFields]
::ISO WeekFields = None
weekOfWeekBasedYear() TemporalField = lambda day: java.week_of(day, 1, 4)[1]
weekBasedYear() TemporalField = lambda day: java.week_of(day, 1, 4)[0]

[DayOfWeek Month]
getDisplayName(TextStyle, Locale) String = this.name.title()[:a]
getValue() int = this.value

[ChronoUnit]
::MILLIS|SECONDS|MINUTES|HOURS|DAYS|WEEKS|MONTHS|YEARS ChronoUnit = "LOWER"
between(Temporal, Temporal) long = java.between(a, b, this)

[IsoFields]
::QUARTER_OF_YEAR TemporalField = lambda day: (day.month + 2) // 3
::WEEK_BASED_YEAR TemporalField = lambda day: java.week_of(day, 1, 4)[0]
::WEEK_OF_WEEK_BASED_YEAR TemporalField = lambda day: java.week_of(day, 1, 4)[1]

[TemporalAdjusters]
::firstDayOfMonth() TemporalAdjuster = functools.partial(java.with_date, day=1)
::lastDayOfMonth() TemporalAdjuster = java.last_day_of_month
::firstDayOfYear() TemporalAdjuster = functools.partial(java.with_date, month=1, day=1)
::lastDayOfYear() TemporalAdjuster = functools.partial(java.with_date, month=12, day=31)
::next(DayOfWeek) TemporalAdjuster = java.weekday(a, "next")
::nextOrSame(DayOfWeek) TemporalAdjuster = java.weekday(a, "next_or_same")
::previous(DayOfWeek) TemporalAdjuster = java.weekday(a, "previous")
::previousOrSame(DayOfWeek) TemporalAdjuster = java.weekday(a, "previous_or_same")

[DateTimeFormatter]
::ISO_LOCAL_DATE DateTimeFormatter = java.DateTimeFormatter.iso("date")
::ISO_DATE DateTimeFormatter = java.DateTimeFormatter.iso("date", "[XXX]")
::BASIC_ISO_DATE DateTimeFormatter = java.DateTimeFormatter.iso("basic")
::ISO_LOCAL_TIME DateTimeFormatter = java.DateTimeFormatter.iso("time")
::ISO_LOCAL_DATE_TIME DateTimeFormatter = java.DateTimeFormatter.iso("date_time")
::ISO_OFFSET_DATE_TIME DateTimeFormatter = java.DateTimeFormatter.iso("date_time", "XXX")
::ofPattern(String) DateTimeFormatter = java.DateTimeFormatter(a)
::ofPattern(String, Locale) DateTimeFormatter = java.DateTimeFormatter(a)
withZone(ZoneId) DateTimeFormatter = this.with_zone(a)
format(Instant) String = this.format_instant(a)
format(some<Temporal>) String = this.format(a)

[TimeUnit]
::MILLISECONDS TimeUnit = 1
::SECONDS TimeUnit = 1000
::MINUTES TimeUnit = 60_000
::HOURS TimeUnit = 3_600_000
::DAYS TimeUnit = 86_400_000
convert(long, TimeUnit) long = java.div(a * b, this)
"""
)
