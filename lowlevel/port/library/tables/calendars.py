"""`java.util.Date`, its kinds in `java.sql`, `Calendar` and `SimpleDateFormat`."""

TABLE = """
[Date]
::new(long) Date = java.sql_date_at(a)
::valueOf(some<LocalDate>) Date = a
::valueOf(String) Date! = java.sql_date(a)
toLocalDate() LocalDate = this

[Timestamp]
::new(long) Timestamp! = java.date_at(a)
::valueOf(String) Timestamp! = java.sql_timestamp(a)
::valueOf(some<LocalDateTime>) Timestamp = a
::from(Instant) Timestamp = java.local(a)
toLocalDateTime() LocalDateTime = this
before(Timestamp) boolean = this < a
after(Timestamp) boolean = this > a

[java.util.Date]
::new() java.util.Date = java.date_at(time.time_ns() // 1_000_000)
::new(long) java.util.Date! = java.date_at(a)
::from(Instant) java.util.Date = java.date_at(java.epoch_millis(a))
getTime() long = java.millis_of(this)
before(java.util.Date) boolean = java.moment(this) < java.moment(a)
after(java.util.Date) boolean = java.moment(this) > java.moment(a)
compareTo(java.util.Date) int = java.compare(java.moment(this), java.moment(a))
toInstant() Instant = java.instant(this)
getYear() int = this.year - 1900
getMonth() int = this.month - 1
getDate() int = this.day
getDay() int = this.isoweekday() % 7
getHours() int = this.hour
getMinutes() int = this.minute

[TimeZone]
::getTimeZone(String) TimeZone = java.time_zone(a)
::getDefault() TimeZone = java.zone()
toZoneId() ZoneId = this

[GregorianCalendar]
::new() Calendar = java.Calendar()
::new(TimeZone) Calendar = java.Calendar(a)
::new(int, int, int...) Calendar = java.Calendar.of(a, b, *rest)

[Calendar]
::YEAR|MONTH|WEEK_OF_YEAR|WEEK_OF_MONTH|DATE|DAY_OF_MONTH|DAY_OF_YEAR|DAY_OF_WEEK int = java.Calendar.NAME
::AM_PM|HOUR|HOUR_OF_DAY|MINUTE|SECOND|MILLISECOND|AM|PM int = java.Calendar.NAME
::JANUARY|FEBRUARY|MARCH|APRIL|MAY|JUNE|JULY|AUGUST|SEPTEMBER|OCTOBER|NOVEMBER|DECEMBER int = java.Calendar.NAME
::SUNDAY|MONDAY|TUESDAY|WEDNESDAY|THURSDAY|FRIDAY|SATURDAY int = java.Calendar.NAME
::getInstance() Calendar = java.Calendar()
::getInstance(TimeZone) Calendar = java.Calendar(a)
setTime(java.util.Date) void = this.set_time(a)
setTimeInMillis(long) void = this.set_time(java.date_at(a))
getTime() java.util.Date = this.get_time()
getTimeInMillis() long = java.millis_of(this.get_time())
toInstant() Instant = java.instant(this.get_time())
clear() void = this.clear()
clone() Calendar = this.clone()
get(int) int = this.get(a)
set(int, int) void = this.set(a, b)
set(int, int, int, int...) void = this.set_fields(a, b, c, *rest)
add(int, int) void = this.add(a, b)
getActualMaximum(int) int = this.days_in_month()
setFirstDayOfWeek(int) void = setattr(this, "first_day_of_week", a)
setMinimalDaysInFirstWeek(int) void = setattr(this, "minimal_days", a)
before(Calendar) boolean = this.get_time() < a.get_time()
after(Calendar) boolean = this.get_time() > a.get_time()
compareTo(Calendar) int = java.compare(this.get_time(), a.get_time())

[SimpleDateFormat]
::new(String) SimpleDateFormat = java.SimpleDateFormat(a)
::new(String, Locale) SimpleDateFormat = java.SimpleDateFormat(a)

[DateFormat]
format(java.util.Date) String = this.format(a)
format(long) String = this.format(java.date_at(a))
parse(some<String>) java.util.Date! = this.parse(a)
setLenient(boolean) void = setattr(this, "is_lenient", a)
setTimeZone(TimeZone) void = setattr(this, "zone", a)
"""
