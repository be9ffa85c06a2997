"""Strings and regular expressions."""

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
contains(chars) boolean = a in this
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
repeat(count) String = this * a
replace(chars, chars) String = this.replace(a, b)
compareToIgnoreCase(String) int = java.compare_strings(this.upper().lower(), a.upper().lower())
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
isEmpty() boolean = len(this) == 0
substring(int, int...) String = java.substring(str(this), a, *rest)
indexOf(String) int = java.index_of(str(this), a)
charAt(int) char = java.char_at(str(this), a)
deleteCharAt(int) StringBuilder = this.delete_char_at(a)
insert(int, text) StringBuilder = this.insert(a, b)
delete(int, int) StringBuilder = this.replace(a, b, "")
replace(int, int, String) StringBuilder = this.replace(a, b, c)
setLength(int) void = this.set_length(a)

[StringJoiner]
::new(String...) StringJoiner = java.StringJoiner(*rest)
add(text) StringJoiner = this.add(a)
toString() String = str(this)

[Normalizer]
::normalize(String, Normalizer.Form) String = unicodedata.normalize(b, a)

[Normalizer.Form]
::NFC|NFD|NFKC|NFKD Normalizer.Form = "NAME"

[URLEncoder]
::encode(String, charset) String = java.url_encode(a, b)

[URLDecoder]
::decode(String, charset) String = java.url_decode(a, b)

[DigestUtils]
::md5Hex(any) String = java.hex_digest("md5", a)
::sha1Hex(any) String = java.hex_digest("sha1", a)
::sha256Hex(any) String = java.hex_digest("sha256", a)

[DecimalFormat]
::new(String) DecimalFormat = java.DecimalFormat(a)

[NumberFormat]
format(number) String = this.format(a)
format(BigDecimal) String = this.format(a)

[Strings]
::isNullOrEmpty(String) boolean = not a
::nullToEmpty(String) String = a or ""
::emptyToNull(String) String? = a or None
::repeat(String, count) String = a * b
::padStart(some<String>, int, char) String = java.pad_start(a, b, c)
::padEnd(some<String>, int, char) String = java.pad_end(a, b, c)

[StringUtils]
::EMPTY String = ""
::isEmpty(String) boolean = not a
::isNotEmpty(String) boolean = bool(a)
::isBlank(String) boolean = java.is_blank(a)
::isNotBlank(String) boolean = not java.is_blank(a)
::defaultString(String) String = a or ""
::defaultString(String, String) String = java.or_else(a, b)
::defaultIfEmpty(String, String) String? = a or b
::equals(String, String) boolean = a == b
::upperCase(String) String? = java.if_present(a, str.upper)
::lowerCase(String) String? = java.if_present(a, str.lower)
::trim(String) String? = java.if_present(a, java.trim)
::leftPad(String, int, char) String? = java.pad_start(a, b, c)
::rightPad(String, int, char) String? = java.pad_end(a, b, c)
::leftPad(String, int, String) String? = java.pad_start(a, b, c or " ")
::join(items<String>, text) String = b.join(java.or_else(item, "") for item in a)
::substringBefore(String, String) String? = java.part_of(a, b, "before")
::substringAfter(String, String) String? = java.part_of(a, b, "after")
::substringBeforeLast(String, String) String? = java.part_of(a, b, "before last")
::substringAfterLast(String, String) String? = java.part_of(a, b, "after last")
::strip(String) String? = java.if_present(a, java.strip)
::stripToEmpty(String) String = java.strip(a or "")
::contains(String, String) boolean = None not in (a, b) and b in a
::equalsIgnoreCase(String, String) boolean = b is None if a is None else java.equals_ignore_case(a, b)
::capitalize(String) String? = java.capitalize(a)
::isNumeric(String) boolean = (a or "").isdecimal()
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
::isLetterOrDigit(char) boolean = java.is_letter_or_digit(a)
::getNumericValue(char) int = java.digit_value(a)
::digit(char, int) int = java.digit_value(a, b)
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
groupCount() int = this.group_count()
group() String = this.group()
group(any) String? = this.group(a)
start() int = this.start()
end() int = this.end()
replaceAll(String) String = this.replace_all(a)
replaceFirst(String) String = this.replace_first(a)
"""
