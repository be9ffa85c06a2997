package differences;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.*;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Each public method gives a text, which must be the same from the JVM and from the port. */
public final class Language {
    private static final String RED = "red";
    private static final int MILLIS_PER_MONTH = 30 * 24 * 60 * 60 * 1000;
    private static int calls;

    private static int opaque(int number) {
        calls++;
        return number;
    }

    public static String division() {
        return "" + opaque(-7) / 2 + " " + opaque(7) / -2 + " " + 1 / 2 * 4.0;
    }

    public static String remainder() {
        return "" + opaque(-7) % 3 + " " + opaque(7) % -3 + " " + -7.5 % 2 + " " + (opaque(-3) % 2 == 1);
    }

    public static String divisionByZero() {
        double zero = opaque(0);
        return 1 / zero + " " + -1 / zero + " " + zero / zero;
    }

    public static String overflow() {
        long hash = 1125899906842597L;
        for (char c : "overflowing".toCharArray()) {
            hash = 31 * hash + c;
        }
        int big = opaque(Integer.MAX_VALUE);
        return MILLIS_PER_MONTH + " " + hash + " " + big * 2 + " " + (Integer.MAX_VALUE + opaque(1));
    }

    public static String shifts() {
        return (opaque(-8) >> 1) + " " + (opaque(-8) >>> 28) + " " + (1 << opaque(33)) + " " + (opaque(1) << 31) + " " + 0xFFFFFFFF;
    }

    public static String casts() {
        int total = 10;
        total *= 1.55;
        char next = 'a';
        next += 2;
        return total + " " + (int) -3.9 + " " + (int) 1e20 + " " + (byte) 200 + " " + (long) Double.NaN + " " + next + (double) 0.1f;
    }

    public static String widening() {
        double whole = opaque(5);
        return whole + " " + (calls > 0 ? 1 : 2.0) + " " + Math.max(1, 0.5) + " " + Math.floor(2.5) + " " + Math.pow(2, 3);
    }

    public static String rounding() {
        return Math.round(2.5) + " " + Math.round(-2.5) + " " + String.format("%.2f %.0f", 2.675, 0.5);
    }

    public static String concatenation() {
        String missing = null;
        return 1 + 2 + "x" + 1 + 2 + true + missing + 1e7 + 0.0001 + ('a' + 1) + 'a' + List.of("p", "q");
    }

    public static String fallThrough() {
        String path = "";
        for (int i = 0; i < 4; i++) {
            switch (i) {
                case 0:
                    path += "a";
                default:
                    path += "d";
                case 1:
                    if (i == 3) {
                        continue;
                    }
                    path += "b";
                    break;
                case 2:
                    if (path.isEmpty()) break;
                    path += "c";
            }
            path += ";";
        }
        return path;
    }

    public static String switchOnConstant() {
        String colour = "blue";
        int size = 1 + switch (colour) {
            case RED -> 1;
            case "blue" -> {
                int half = opaque(5);
                yield half * 2;
            }
            default -> 0;
        };
        switch (colour) {
            case RED:
                return "matched red";
            default:
                return "size " + size;
        }
    }

    private static String describe(long number) {
        return "long";
    }

    private static String describe(Integer number) {
        return "Integer";
    }

    private static String describe(Object other) {
        return "Object";
    }

    private static String describe(String... words) {
        return words.length + " words";
    }

    public static String overloads() {
        List<Integer> numbers = new ArrayList<>(List.of(5, 0, 1));
        numbers.remove(0);
        numbers.remove(Integer.valueOf(1));
        Integer boxed = 1;
        return describe(1) + describe(boxed) + describe("a") + describe("a", "b") + describe(1.5) + numbers;
    }

    private static String count(String first, String... rest) {
        return first + rest.length + Arrays.asList(rest).equals(List.of("a", "b"));
    }

    public static String varargs() {
        String[] words = {"a", "b"};
        return count("none") + " " + count("array", words) + " " + count("loose", "a", "b", "c");
    }

    public static String keywords() {
        int from = 1, in = 2, lambda = 3, None = 4, len = 5, userId = 6, userID = 7, str = 8;
        List<Integer> list = List.of(from, in, lambda, None, len, userId, userID, str);
        return list.size() + String.valueOf(list);
    }

    public static String escapes() {
        return "\101\0\s\u00e9\ud83d\ude00\\N{x}\\u0041" + '\'' + "{" + opaque(010) + "}\"" + """
                one \
                line\t"q"
                  two\s
                """;
    }

    public static String splitting() {
        return Arrays.asList("a.b".split(".")) + "" + Arrays.asList(",a,,b,,".split(",")) + Arrays.asList("abc".split(""))
                + Arrays.asList("a1b2c".split("(\\d)", 2)) + Arrays.asList("a,,".split(",", -1)) + "".split(",").length;
    }

    public static String regexes() {
        Matcher found = Pattern.compile("(?<key>\\p{Alpha}+)=(\\d+)?", Pattern.CASE_INSENSITIVE).matcher("a=1 B=");
        String all = "";
        while (found.find()) {
            all += found.group("key") + found.group(2);
        }
        return all + "é٣".matches("\\w\\d") + "ab".matches("a") + "2024-03".replaceAll("(\\d+)-(\\d+)", "$2/$1\\$") + "a\r".replaceAll(".", "x");
    }

    public static String utf16() {
        String text = "a\ud83d\ude00b";
        return text.length() + text.substring(3) + text.indexOf('b') + "\u00a0x\u0001".trim() + "polygenelubricants".hashCode();
    }

    public static String parsing() {
        StringBuilder results = new StringBuilder();
        for (String text : List.of("+7", " 7", "1_0", "2147483648", "1.5f", "nan")) {
            try {
                results.append(Integer.parseInt(text));
            } catch (NumberFormatException e) {
                results.append('!');
            }
            try {
                results.append(Double.parseDouble(text));
            } catch (NumberFormatException e) {
                results.append('?');
            }
        }
        return results.toString();
    }

    public static String substringPastTheEnd() {
        try {
            return "ab".substring(0, 3);
        } catch (StringIndexOutOfBoundsException e) {
            return "too short";
        }
    }

    public static String formats() {
        return String.format("%5s|%-5s|%05d|%,d|%x|%b|%2$s|%s%%%n", true, null, -42, 1234567, 255, "x", 1.0E10).trim();
    }

    public static String closures() {
        List<Supplier<String>> later = new ArrayList<>();
        for (String word : List.of("a", "b")) {
            later.add(() -> word);
        }
        {
            String word = "c";
            later.add(() -> word);
        }
        {
            String word = "d";
            later.add(() -> word);
        }
        return later.stream().map(Supplier::get).collect(Collectors.joining());
    }

    public static String loops() {
        List<Integer> growing = new ArrayList<>(List.of(1));
        for (int i = 0; i < growing.size(); i++) {
            if (growing.get(i) < 4) {
                growing.add(growing.get(i) + 1);
            }
        }
        String steps = "";
        for (int i = 0; i < 6; i++) {
            if (i == 1) {
                i += 2;
                continue;
            }
            steps += i;
        }
        int n = 5;
        do {
            if (n == 5) {
                n = 9;
                continue;
            }
            n++;
        } while (n < 3);
        int[] slots = new int[3];
        int at = 0;
        slots[at++] = at;
        slots[at++] = at;
        return growing + steps + n + slots[0] + slots[1] + slots[2];
    }

    enum Size {
        SMALL(1), TINY(1), LARGE(9);

        final int weight;

        Size(int weight) {
            this.weight = weight;
        }
    }

    public static String enums() {
        Set<Size> sorted = new TreeSet<>(List.of(Size.LARGE, Size.TINY));
        return Size.values().length + " " + Size.TINY + Size.TINY.ordinal() + Size.valueOf("LARGE").weight + sorted + (Size.SMALL == Size.TINY);
    }

    public static String maps() {
        Map<String, Integer> sorted = new TreeMap<>();
        for (String word : "b a c a".split(" ")) {
            sorted.merge(word, 1, Integer::sum);
        }
        Map<String, List<Integer>> groups = new LinkedHashMap<>();
        IntStream.range(0, 4).forEach(i -> groups.computeIfAbsent(i % 2 == 0 ? "even" : "odd", k -> new ArrayList<>()).add(i));
        Set<String> seen = new LinkedHashSet<>(List.of("z", "y", "z"));
        return sorted + " " + groups + " " + sorted.get("zz") + seen.add("y") + seen + Optional.of(0).orElse(5);
    }

    public static String streams() {
        Function<String, String> shout = word -> word.toUpperCase() + "!";
        return List.of("pear", "fig", "apple", "fig").stream()
                .distinct()
                .sorted(Comparator.comparing(String::length).reversed())
                .map(shout)
                .filter(word -> !word.startsWith("P"))
                .collect(Collectors.joining(",", "<", ">"));
    }

    public static String dates() {
        DateTimeFormatter german = DateTimeFormatter.ofPattern("dd.MM.yyyy");
        String all = "";
        for (String text : List.of("30.02.2023", "1.02.2023", "32.01.2023", "2023-02-30")) {
            try {
                LocalDate day = text.contains("-") ? LocalDate.parse(text) : LocalDate.parse(text, german);
                all += day.format(german) + day.getDayOfWeek() + ChronoUnit.MONTHS.between(LocalDate.of(2024, 3, 27), day);
            } catch (DateTimeParseException e) {
                all += "!";
            }
        }
        return all + java.sql.Date.valueOf("2023-2-30");
    }

    public static String decimals() {
        BigDecimal large = new BigDecimal("12345678901234567890.123456789012345");
        return large.multiply(large).toPlainString() + " " + BigDecimal.valueOf(2.675).setScale(2, RoundingMode.HALF_UP)
                + " " + BigDecimal.ONE.divide(new BigDecimal(-3), 3, RoundingMode.FLOOR) + " " + LocalDate.of(2024, 1, 31).plusMonths(1);
    }
}
