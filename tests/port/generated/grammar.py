"""Makes small random Java methods out of the constructs that the porter translates.

In a template, `<kind>` stands for a random expression of that kind, `<S>` for a statement, and `<T>` for a new name.
"""

import random
import re

PARAMETERS = "int a, int b, long k, double x, String s, String t, Integer n, Boolean f, char c"
START = """List<Integer> list = new ArrayList<>(Arrays.asList(3, a, -2)); int[] array = {b, 7, 1};
Map<String, Integer> map = new HashMap<>(); Set<Integer> set = new HashSet<>(); StringBuilder out = new StringBuilder();
Deque<Integer> queue = new ArrayDeque<>(); int count = 0; long total = 0;"""
END = """return Arrays.<Object>asList(a, b, k, x, s, t, n, f, (int) c, count, total, list, Arrays.toString(array),
map.toString(), set.toString(), out.toString(), new ArrayList<>(queue));"""

LEAVES = {
    "int": "a | b | a | b | count | n | 0 | 1 | 2 | -1 | 7 | 31 | 1000000 | Integer.MAX_VALUE | Integer.MIN_VALUE",
    "small": "0 | 1 | 2 | 3 | -1 | count | (a % 5) | (b & 3)",
    "long": "k | k | total | 1L | -3L | 4000000000L | Long.MAX_VALUE | Long.MIN_VALUE | 9007199254740993L",
    "double": "x | x | 0.0 | 0.5 | -2.5 | 0.1 | 1e10 | 9007199254740992.0",
    "float": "0.1f | 3f | ((float) x)",
    "bool": "f | true | false | (s == null) | (n != null) | (a < b) | (a > 0) | (b >= 0) | (a < 100)",
    "char": "c | 'a' | '7' | ' '",
    "text": 's | t | s | t | "" | "a" | "12" | "a,b" | " x "',
    "box": "n | map.get(s) | queue.peek()",
    "date": "LocalDate.of(2024, 1, 31) | LocalDate.of(9999, 12, 31) | LocalDate.ofEpochDay(a % 30000)",
    "time": "LocalDateTime.of(2024, 3, 30, 2, 30) | LocalDateTime.of(2023, 12, 31, 23, 59, 58)",
    "legacy": 'new Date(a * 1000L) | java.sql.Date.valueOf("2024-2-29") | '
    'java.sql.Timestamp.valueOf("2024-03-31 12:05:09.25")',
    "money": 'new BigDecimal("2.50") | BigDecimal.valueOf(b) | BigDecimal.valueOf(1.075) | BigDecimal.ZERO',
    "ints": "list.stream() | set.stream() | map.values().stream() | queue.stream() | Stream.of(5, -5, 12, 5, 33)",
    "words": 'Stream.of("pear", "fig", "Apple", "kiwi", "fig", "", "plum") | map.keySet().stream()',
    "unit": " | ".join(f"ChronoUnit.{each}" for each in ("DAYS", "WEEKS", "MONTHS", "YEARS")),
    "rounding": " | ".join(f"RoundingMode.{each}" for each in ("HALF_UP", "HALF_EVEN", "DOWN", "CEILING")),
    "field": " | ".join(
        f"Calendar.{each}" for each in ["YEAR", "MONTH", "DATE", "DAY_OF_WEEK", "DAY_OF_YEAR", "HOUR_OF_DAY"]
    ),
    "dayPattern": '"yyyy-MM-dd" | "d/M/yy" | "yyyyMMdd" | "dd MMM yyyy" | "EEEE, MMMM d, yyyy" | "yyyy-DDD"',
    "timePattern": '"yyyy-MM-dd HH:mm:ss" | "d.M.yyyy h:mm a" | "yyyy-MM-dd\'T\'HH:mm:ss.SSS" | "yyyyMMddHHmm"',
    "legacyPattern": '"yyyy-MM-dd" | "dd MMM yyyy" | "yyyyMMdd" | "d/M/yyyy h:mm a" | "yyyy-MM-dd HH:mm:ss.SSS"',
    "dayText": '"2024-02-30" | "2024-02-29 25:00:61.5" | "20241301" | "31 jan 2024" | '
    '"1/2/2024 12:30 AM" | "2024-1-5x"',
    "numberPattern": '"#,##0.00" | "0.#" | "#.##" | "#.00" | "000" | "#" | "#,###"',
    "zone": 'ZoneId.of("Europe/Berlin") | ZoneOffset.UTC | ZoneId.of("America/New_York") | ZoneId.systemDefault()',
    "caught": "Exception | RuntimeException | NullPointerException | ArithmeticException | IndexOutOfBoundsException"
    " | NumberFormatException | IllegalArgumentException",
    "S": "count++; | a++; | b--; | total += a; | n = null; | s = t; | out.append(c); | list.add(b); | set.add(a);",
}

_BINARY = ("+", "-", "*", "/", "%")
FORMS = {
    "int": [
        *(f"(<int> {symbol} <int>)" for symbol in (*_BINARY, "+", "-", "&", "|", "^", "<<", ">>", ">>>")),
        *("(-(<int>))", "(~<int>)", "((int) <long>)", "((int) <double>)", "((byte) (int) <int> + 0)", "(<char> + 1)"),
        *("(<bool> ? <int> : <int>)", "(<box> + 0)", "(count++)", "(++a)", "(b--)", "(a = <int>)", "(array[1]++)"),
        *("Math.abs(<int>)", "Math.max(<int>, <int>)", "Math.min(<int>, <int>)", "Math.floorMod(<int>, <int>)"),
        *(
            "Math.floorDiv(<int>, <int>)",
            "Math.addExact(<int>, <int>)",
            "Math.round(<float>)",
            "Math.toIntExact(<long>)",
        ),
        *("<text>.length()", "<text>.indexOf(<text>)", "<text>.hashCode()", "<text>.compareTo(<text>)"),
        *("Integer.parseInt(<text>)", "Integer.compare(<int>, <int>)", "Character.getNumericValue(<char>)"),
        *("array[<small>]", "array[array.length - 2]", "(list.get(<small>) + 0)", "list.size()", "list.indexOf(<int>)"),
        *("(map.getOrDefault(<text>, <int>) + 0)", "<ints>.mapToInt(<T> -> <T> * 3).sum()", '<text>.split(",").length'),
        *("<date>.getDayOfYear()", "<date>.getDayOfWeek().getValue()", "Period.between(<date>, <date>).getDays()"),
        *("<date>.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR)", "<money>.compareTo(<money>)", "<money>.intValue()"),
        "(Optional.ofNullable(<box>).map(<T> -> <T> + 1).orElse(<int>) + 0)",
    ],
    "long": [
        *(f"(<long> {symbol} <long>)" for symbol in (*_BINARY, "&", "^")),
        *("(<long> + <int>)", "(<int> * <long>)", "(<long> << <int>)", "(<long> >>> <small>)", "(-(<long>))"),
        *("((long) <double>)", "((long) (int) <int>)", "Math.abs(<long>)", "Math.round(<double>)", "<ints>.count()"),
        *(
            "Long.parseLong(<text>)",
            "(<bool> ? <int> : <long>)",
            "<unit>.between(<date>, <date>)",
            "<legacy>.getTime()",
        ),
        *("<date>.toEpochDay()", "<unit>.between(<time>, <time>)", "Duration.between(<time>, <time>).toMinutes()"),
        "<time>.atZone(<zone>).plusDays(<small>).plusHours(<small>).toEpochSecond()",
    ],
    "double": [
        *(f"(<double> {symbol} <double>)" for symbol in _BINARY),
        *("(<long> / <double>)", "((double) <long> / <long>)", "((double) (int) <int> / <int>)", "(<double> * <int>)"),
        *("Math.floor(<double>)", "Math.ceil(<double>)", "Math.sqrt(<double>)", "Math.max(<double>, <double>)"),
        *("Math.rint(<double>)", "Math.signum(<double>)", "((double) <float>)", "Double.parseDouble(<text>)"),
        *("(<bool> ? <int> : <double>)", "<money>.doubleValue()", "<ints>.mapToDouble(<T> -> <T> * 0.1).sum()"),
        "<ints>.mapToInt(<T> -> <T>).average().orElse(0)",
    ],
    "float": ["(<float> + <float>)", "(<float> * <int>)", "(<float> / <float>)", "((float) <long>)"],
    "bool": [
        *(f"(<{kind}> {symbol} <{kind}>)" for kind in ("int", "long", "double", "char") for symbol in ("<", ">=")),
        *("(<int> == 1)", "(<long> == <double>)", "(<long> > <double>)", "(<float> < <int>)", "(<box> == <small>)"),
        *("(<bool> && <bool>)", "(<bool> || <bool>)", "(!<bool>)", "(<bool> ^ <bool>)", "(<bool> == true)"),
        *("<text>.equals(<text>)", "<text>.isEmpty()", "<text>.contains(<text>)", "<text>.startsWith(<text>)"),
        *("<text>.equalsIgnoreCase(<text>)", '<text>.matches("\\\\d+")', "<text>.isBlank()", "Objects.equals(s, t)"),
        *("Character.isDigit(<char>)", "Character.isLetterOrDigit(<char>)", "list.contains(<int>)", "set.add(<int>)"),
        *("map.containsKey(<text>)", 'List.of("a", "12").contains(<text>)', "<ints>.anyMatch(<T> -> <T> % 2 == 1)"),
        *("<date>.isAfter(<date>)", "<date>.equals(<date>)", "<legacy>.before(<legacy>)", "<money>.equals(<money>)"),
    ],
    "char": ["<text>.charAt(<small>)", "((char) (<char> + 1))", "Character.toUpperCase(<char>)"],
    "text": [
        *(f"(<text> + <{kind}>)" for kind in ("text", "int", "long", "bool", "char", "box", "date", "time", "money")),
        *(
            "(<int> + <int> + <text>)",
            "(<bool> ? <text> : <text>)",
            "(<bool> ? (String) null : <text>)",
            "String.valueOf(<int>)",
        ),
        *("<text>.trim()", "<text>.toUpperCase()", "<text>.substring(<small>)", "<text>.substring(<small>, <small>)"),
        *("<text>.replace(<text>, <text>)", '<text>.replaceAll("[a-c]+", "<$0>")', '<text>.split(",")[<small>]'),
        *("<text>.concat(<text>)", "<text>.repeat(<small> % 4)", 'String.join("-", <text>, <text>)'),
        *('String.format("%5d|%s|%x", <int>, <text>, <int>)', 'String.format("%.2f", <int> / 8.0)'),
        *('("" + <int> / 4.0)', "Integer.toHexString(<int>)", "new StringBuilder(<text>).reverse().toString()"),
        *("Optional.ofNullable(<text>).filter(<T> -> !<T>.isEmpty()).orElse(<text>)", "<money>.toPlainString()"),
        *('<words>.collect(Collectors.joining("+"))', "<ints>.collect(Collectors.toList()).toString()"),
        *("<words>.collect(Collectors.toSet()).toString()", '("" + Map.of(<text>, 1, <text>, 2).get("a"))'),
        *(
            "new DecimalFormat(<numberPattern>).format(<int> / 200.0)",
            "new DecimalFormat(<numberPattern>).format(<money>)",
        ),
        "<date>.getMonth().getDisplayName(TextStyle.SHORT, Locale.US)",
        "<words>.collect(Collectors.groupingBy(String::length, Collectors.counting())).toString()",
        "<ints>.collect(Collectors.groupingBy(<T> -> <T> % 17)).toString()",
        "<ints>.collect(Collectors.partitioningBy(<T> -> <T> > 2)).toString()",
        "<words>.collect(Collectors.toMap(<T> -> <T>, String::length, Integer::sum)).toString()",
        *(
            "<date>.format(DateTimeFormatter.ofPattern(<dayPattern>))",
            "<time>.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)",
        ),
        *(
            "DateTimeFormatter.ofPattern(<timePattern>).format(<time>)",
            "new SimpleDateFormat(<legacyPattern>).format(<legacy>)",
        ),
        *("<time>.atZone(<zone>).toInstant().toString()", "YearMonth.from(<date>).minusMonths(<small>).toString()"),
    ],
    "box": ["map.put(<text>, <int>)", "map.remove(<text>)", "queue.poll()", "(<bool> ? <box> : (Integer) null)"],
    "date": [
        *(f"<date>.{verb}{unit}(<small>)" for verb in ("plus", "minus") for unit in ("Days", "Months", "Years")),
        *("<date>.plus(<small>, <unit>)", "<date>.withDayOfMonth(<small> * 15)", "LocalDate.parse(<dayText>)"),
        *(
            "<date>.with(TemporalAdjusters.lastDayOfMonth())",
            "<date>.with(TemporalAdjusters.previous(DayOfWeek.MONDAY))",
        ),
        *("LocalDate.parse(<dayText>, DateTimeFormatter.ofPattern(<dayPattern>))", "<time>.toLocalDate()"),
        *("LocalDate.of(2023, <small>, 29)", "<date>.with(DayOfWeek.FRIDAY)"),
    ],
    "time": [
        *("<time>.plusHours(<small> * 13)", "<time>.minusMonths(<small>)", "<time>.truncatedTo(ChronoUnit.HOURS)"),
        *("<time>.plusSeconds(a)", "<time>.atZone(<zone>).withZoneSameInstant(<zone>).toLocalDateTime()"),
        "LocalDateTime.parse(<time>.format(DateTimeFormatter.ofPattern(<timePattern>)), "
        "DateTimeFormatter.ofPattern(<timePattern>))",
    ],
    "legacy": ["new Date(<legacy>.getTime() + b)", "new SimpleDateFormat(<legacyPattern>).parse(<dayText>)"],
    "money": [
        *(f"<money>.{name}(<money>)" for name in ("add", "subtract", "multiply", "max", "divide")),
        *("<money>.setScale(<small>, <rounding>)", "<money>.divide(<money>, 3, <rounding>)", "<money>.negate()"),
        *("<money>.movePointLeft(<small>)", "<money>.movePointRight(<small>)"),
        *("<money>.stripTrailingZeros()", "<money>.divide(<money>, MathContext.DECIMAL32)"),
    ],
    "ints": [
        *("<ints>.filter(<T> -> <T> > 0)", "<ints>.map(<T> -> <T> * <T> - 1)", "<ints>.distinct()", "<ints>.sorted()"),
        *("<ints>.sorted(Comparator.reverseOrder())", "<ints>.limit(2)", "<words>.map(String::length)"),
    ],
    "words": [
        *("<words>.map(String::toUpperCase)", "<words>.sorted()", "<words>.filter(Objects::nonNull)"),
        "<words>.sorted(Comparator.comparing(String::length).reversed().thenComparing(Comparator.naturalOrder()))",
        "<words>.sorted(Comparator.comparingInt(String::length)"
        ".thenComparing(String::toLowerCase, Comparator.reverseOrder()))",
    ],
    "S": [
        *(
            f"{name} = <{kind}>;"
            for name, kind in zip(
                "abkxstnfc", ["int", "int", "long", "double", "text", "text", "box", "bool", "char"], strict=True
            )
        ),
        *(f"out.append(<{kind}>);" for kind in ("int", "long", "bool", "text", "text", "date", "time", "money")),
        *(f"a {symbol}= <int>;" for symbol in (*_BINARY, ">>>")),
        *("b += <double>;", "k *= <int>;", "x /= <long>;", "s += <text>;", "c += 1;", "n += <int>;", "total += <int>;"),
        *(
            "array[<small>] = <int>;",
            "array[<small>] += <int>;",
            "list.add(<small>, <int>);",
            "list.set(<small>, <int>);",
        ),
        *(
            "list.remove(<small>);",
            "map.put(<text>, <int>);",
            "map.merge(<text>, <int>, Integer::sum);",
            "set.add(<int>);",
        ),
        *(
            "map.computeIfAbsent(<text>, <T> -> 4);",
            "queue.push(<int>);",
            "queue.add(<box>);",
            "b = queue.removeLast();",
        ),
        *("System.arraycopy(array, <small>, array, <small>, <small>);", "out.delete(<small>, <small>);"),
        *(
            "map.computeIfPresent(<text>, (<T>, old<T>) -> <T> == null ? null : old<T> + 1);",
            "list.replaceAll(<T> -> -<T>);",
        ),
        "for (int <T> = 0; <T> < 14; <T>++) { set.add(<T> * <int>); map.merge(s + <T>, 1, Integer::sum); }",
        *("if (<bool>) { <S> <S> }", "if (<bool>) { <S> } else if (<bool>) { <S> } else { <S> }"),
        *("if (s != null) { <S> out.append(s.isEmpty()); }", "if (a > 0) { <S> a--; b = array[a]; }"),
        *("if (b < 100 && b >= 0) { <S> a = b * 1000 / 7; }", "if (<bool>) { throw new IllegalArgumentException(); }"),
        "for (int <T> = <small>; <T> < 3; <T>++) { <S> if (<bool>) continue; out.append(array[<T>] - <T> / 2); }",
        "for (int <T> = 4; <T> >= 0; <T> -= 2) { if (<bool>) break; <S> }",
        "for (int <T> : new ArrayList<>(list)) { a += <T>; <S> }",
        "for (Map.Entry<String, Integer> <T> : map.entrySet()) { out.append(<T>.getKey() + <T>.getValue()); }",
        "{ int <T> = 0; while (<T> < 3 && <bool>) { <T>++; <S> } }",
        "{ int <T> = 2; do { <S> } while (--<T> > 0); }",
        "{ int <T> = <int>; <S> k = <T> + 1; }",
        "{ byte <T> = (byte) (int) <int>; <T>++; <T> += 100; b = <T>; }",
        "{ Iterator<Integer> <T> = list.iterator(); while (<T>.hasNext()) { if (<T>.next() < 0) { <T>.remove(); } } }",
        "switch (<small>) { case 0: <S> case 1: <S> break; case 2: if (<bool>) break; <S> default: <S> }",
        'switch (<text>) { case "a" -> { <S> } case "", "12" -> { <S> } default -> { <S> } }',
        "b = switch (<small>) { case 1 -> <int>; case 2, 3 -> { <S> yield <int>; } default -> 0; };",
        *('try { <S> <S> } catch (<caught> <T>) { out.append("!"); }',) * 6,
        "try { <S> } catch (Exception <T>) { <S> } finally { count++; }",
        "{ Calendar <T> = Calendar.getInstance(); <T>.setTime(<legacy>); <T>.add(<field>, <small>);"
        " <T>.set(Calendar.DATE, <small> * 16); a = <T>.get(<field>);"
        " b = <T>.get(Calendar.WEEK_OF_YEAR); k = <T>.getTimeInMillis(); }",
    ],
}


class Methods:
    def __init__(self, seed):
        self._random, self._names = random.Random(seed), 0

    def next(self, name):
        """A method, on one line, so that a finding's line says which method it is about."""
        statements = [self._make("S", 3) for _ in range(self._random.randint(1, 3))]
        head = f"public static Object {name}({PARAMETERS}) throws Exception"
        return " ".join([head, "{", *START.split("\n"), *statements, *END.split("\n"), "}"])

    def _make(self, kind, depth):
        is_leaf = kind not in FORMS or depth == 0 or self._random.random() < (0.3, 0.2, 0.1, 0)[depth]
        template = self._random.choice(LEAVES[kind].split(" | ") if is_leaf else FORMS[kind])
        self._names += 1
        template = template.replace("<T>", f"v{self._names}")
        return re.sub(rf"<({'|'.join(LEAVES)})>", lambda found: self._make(found[1], depth - 1), template)
