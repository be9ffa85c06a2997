"""Dates and durations."""

TABLE = """
[LocalDate]
::of(int, int, int) LocalDate = datetime.date(a, b, c)
::parse(String) LocalDate = java.parse_date(a)
::parse(String, DateTimeFormatter) LocalDate = java.parse_date_as(a, b)
::parse(String, IsoDate) LocalDate = java.parse_date(a)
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
getDayOfWeek() DayOfWeek = java.DayOfWeek(this.isoweekday())
lengthOfMonth() int = java.length_of_month(this)
getDayOfYear() int = this.timetuple().tm_yday
format(DateTimeFormatter) String = java.format_date(this, a)
format(IsoDate) String = this.isoformat()
getYear() int = this.year
getMonthValue() int = this.month
getDayOfMonth() int = this.day
isBefore(LocalDate) boolean = this < a
isAfter(LocalDate) boolean = this > a
isEqual(LocalDate) boolean = this == a

[DayOfWeek]
::MONDAY|TUESDAY|WEDNESDAY|THURSDAY|FRIDAY|SATURDAY|SUNDAY DayOfWeek = java.DayOfWeek.NAME
getValue() int = this.value

[DateTimeFormatter]
::ISO_LOCAL_DATE|ISO_DATE IsoDate = None
format(LocalDate) String = java.format_date(a, this)

[ChronoUnit]
::DAYS ChronoUnit.Days = None
::MONTHS ChronoUnit.Months = None
::YEARS ChronoUnit.Years = None

[ChronoUnit.Days]
between(LocalDate, LocalDate) long = (b - a).days

[ChronoUnit.Months]
between(LocalDate, LocalDate) long = java.months_between(a, b)

[ChronoUnit.Years]
between(LocalDate, LocalDate) long = java.div(java.months_between(a, b), 12)

[Date]
::valueOf(LocalDate) Date = a
::valueOf(String) Date = java.sql_date(a)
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
"""
