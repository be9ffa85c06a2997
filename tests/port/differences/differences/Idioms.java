package differences;

import com.google.common.base.Joiner;
import com.google.common.collect.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Everyday Java that is no trap in itself. Each public method must give the same text as its port. */
public final class Idioms {
    private static final String[] NAMES = {"id", "first_name", "LAST NAME", "e-mail"};
    private static final char UNDERSCORE = '_';
    private static final int ONE = 1, TWO = ONE + 1;
    private static final Map<String, List<String>> GROUPS = Map.of("keys", List.of("id"));

    public static String snakeToCamel() {
        StringBuilder out = new StringBuilder(16);
        for (String name : NAMES) {
            boolean upper = false;
            for (int i = 0, n = name.length(); i < n; ++i) {
                char c = name.charAt(i);
                if (c == UNDERSCORE || !Character.isLetterOrDigit(c)) upper = true;
                else {
                    out.append(upper ? Character.toUpperCase(c) : (char) (c | 0x20));
                    upper = false;
                }
            }
            out.append(',').append(name.length());
        }
        return out.toString();
    }

    public static String builders() {
        ImmutableList.Builder<String> builder = ImmutableList.builder();
        for (String name : NAMES) {
            builder.add(name.toLowerCase(Locale.ROOT));
        }
        ImmutableMap.Builder<String, Integer> sizes = new ImmutableMap.Builder<>();
        builder.build().forEach(name -> sizes.put(name, name.length()));
        List<String> all = ImmutableList.<String>builder().addAll(GROUPS.get("keys")).add("x", "y").build();
        return Joiner.on("|").join(all) + sizes.build();
    }

    private static <T> T firstOr(List<T> items, T fallback) {
        return items.isEmpty() ? fallback : items.get(0);
    }

    private static <T extends Comparable<T>> List<T> twice(T item) {
        return Arrays.asList(item, item);
    }

    public static String generics() {
        int doubled = firstOr(List.of(7), 0) / 2;
        List<String> pair = twice("a");
        return firstOr(new ArrayList<String>(), "none").toUpperCase() + doubled + pair;
    }

    interface Shape {
        double area();

        static Shape unit() {
            return new Square(1);
        }
    }

    record Square(double side) implements Shape {
        @Override
        public double area() {
            return side * side;
        }
    }

    static final class Point {
        private final int x;
        private final int y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        @Override
        public boolean equals(Object other) {
            if (this == other) return true;
            if (!(other instanceof Point)) return false;
            Point that = (Point) other;
            return x == that.x && y == that.y;
        }

        @Override
        public int hashCode() {
            return Objects.hash(x, y);
        }

        @Override
        public String toString() {
            return "(" + x + "," + y + ")";
        }
    }

    public static String objects() {
        Set<Point> points = new LinkedHashSet<>(Arrays.asList(new Point(1, 2), new Point(1, 2), new Point(2, 1)));
        Object thing = Shape.unit();
        String kind = thing instanceof Square square && square.side() > 0 ? "square " + square.area() : "other";
        return points + kind + new Square(2).equals(new Square(2)) + new Point(0, 0).equals(null);
    }

    private static int attempts;

    private static int flaky() {
        try {
            if (attempts++ < TWO) {
                throw new IllegalStateException("attempt " + attempts);
            }
            return attempts;
        } finally {
            attempts += 10;
        }
    }

    public static String retries() {
        attempts = 0;
        String log = "";
        while (true) {
            try {
                log += flaky();
                break;
            } catch (IllegalArgumentException | ArithmeticException e) {
                log += "never";
            } catch (RuntimeException e) {
                log += "retry,";
            }
        }
        return log + "/" + attempts;
    }

    public static String grids() {
        int[][] grid = new int[2][3];
        grid[1][2] = 5;
        grid[0][0]--;
        double[] means = {1, 2.5};
        means[0] /= 2;
        boolean[] flags = new boolean[1];
        String[] blanks = new String[1];
        long total = 0;
        for (int[] row : grid) for (int cell : row) total += cell;
        return total + " " + grid[0][2] + means[0] + flags[0] + blanks[0];
    }

    public static String pipelines() {
        List<String> names = Arrays.asList(NAMES);
        Map<String, Integer> lengths = names.stream().collect(Collectors.toMap(Function.identity(), String::length));
        Predicate<String> isShort = name -> name.length() < 7;
        int letters = names.stream().mapToInt(String::length).sum();
        String first = names.stream().filter(isShort).skip(1).findFirst().orElse("?");
        List<String> parts = names.stream().flatMap(name -> Arrays.stream(name.split("[ _-]"))).sorted().collect(Collectors.toList());
        parts.sort((a, b) -> b.length() - a.length());
        parts.removeIf(String::isEmpty);
        boolean clean = names.stream().noneMatch(Objects::isNull) && names.stream().allMatch(name -> name.length() > 1);
        return lengths.get("id") + first + letters + parts + clean + names.stream().filter(n -> n.contains("_")).count();
    }

    public static String nestedLambdas() {
        List<String> pairs = new ArrayList<>();
        List.of("a", "b").forEach(left -> Stream.of(1, 2, 3).forEach(right -> {
            if (right == 2) {
                return;
            }
            pairs.add(left + right);
        }));
        Function<Integer, Function<Integer, Integer>> adder = x -> y -> x + y;
        Map<String, Integer> ordered = new LinkedHashMap<>();
        Iterator<String> each = pairs.iterator();
        ordered.put(each.next(), each.next().length());
        ordered.forEach((key, size) -> pairs.add(key + "=" + size));
        return pairs + "" + adder.apply(1).apply(2)
                + Stream.of("x", "y").map(s -> Stream.of("1", "2").map(t -> s + t).collect(Collectors.joining())).collect(Collectors.toList());
    }

    public static String conditions() {
        Boolean unknown = null;
        Integer none = null;
        Integer zero = 0;
        String empty = "";
        int score = -5;
        String grade = score > 90 ? "A" : score >= 0 ? "B" : "negative";
        boolean odd = !(score % 2 == 0) ^ true;
        boolean chain = score < 0 == odd;
        return Boolean.TRUE.equals(unknown) + grade + odd + chain + (zero != null && zero == 0) + Objects.equals(none, zero)
                + empty.isEmpty() + !List.of().isEmpty() + -(-score) + (char) ('a' + 1) + (score - (score - 1)) + 1e-5 * 3 + 100 / 3 / 2.0;
    }

    public static String audits() {
        List<String> auditLog = new ArrayList<>();
        boolean passed = auditLog.isEmpty();
        auditLog.add("passed=" + passed);
        int[] counts = {3, 1};
        int[] copy = counts.clone();
        copy[0]++;
        double best = Stream.<Integer>empty().mapToDouble(n -> n).max().orElse(0);
        return auditLog + "" + counts[0] + copy[0] + best;
    }

    @FunctionalInterface
    interface Cleaner {
        String clean(String text, int limit);
    }

    private static String run(Cleaner... cleaners) {
        String text = " Some Text ";
        for (Cleaner cleaner : cleaners) {
            text = cleaner.clean(text, 4);
        }
        return text;
    }

    public static String ownFunctionalInterface() {
        Cleaner cut = (text, limit) -> text.substring(0, limit / 2);
        return run((text, limit) -> text.trim(), cut, String::repeat) + run((text, limit) -> null);
    }

    public static String switches() {
        StringBuilder out = new StringBuilder();
        for (String word : new String[] {"one", "two", "many"}) {
            int number;
            switch (word.toUpperCase()) {
                case "ONE" -> number = ONE;
                case "TWO" -> {
                    out.append("!");
                    number = TWO;
                }
                default -> number = -1;
            }
            double weight = switch (number) {
                case -1:
                    yield 0;
                case ONE:
                    if (out.length() == 0) {
                        yield 0.5;
                    }
                default:
                    switch (word.charAt(0)) {
                        case 't':
                            out.append('t');
                            break;
                        default:
                    }
                    yield number;
            };
            out.append(weight).append(' ');
        }
        return out.toString();
    }

    public static String nullsUnderAnotherName() {
        Map<String, List<Long>> groups = new TreeMap<>();
        groups.computeIfAbsent("k", key -> new ArrayList<>()).add(null);
        Integer[] cells = {1};
        blank(cells);
        List<String> names = new ArrayList<>();
        names.add(null);
        return "<" + groups.get("k").get(0) + cells[0] + String.join(",", names) + ">";
    }

    private static void blank(Integer[] cells) {
        cells[0] = null;
    }

    public static String views() {
        Map<String, Integer> sorted = new TreeMap<>();
        Set<String> keys = sorted.keySet();
        sorted.put("b", 1);
        sorted.put("a", 2);
        List<String> top = new ArrayList<>(keys);
        top = top.subList(0, 1);
        top.add("z");
        return keys + " " + new LinkedHashMap<>(sorted).values() + top;
    }

    public static String textFromChars() {
        String word = "\uD83D\uDE00a", copy = "";
        for (char c : word.toCharArray()) copy += c;
        return copy.equals(word) + " " + (Character.toUpperCase(word.charAt(0)) + word.substring(1)).equals(word);
    }

    public static String decimalsHaveNoNegativeZero() {
        return new java.math.BigDecimal("-0.00") + " " + java.math.BigDecimal.valueOf(-0.0);
    }

    static class BadRecord extends Exception {}

    private static void parse(int kind) throws BadRecord, java.io.IOException {
        if (kind == 0) throw new BadRecord();
        if (kind == 1) throw new java.io.IOException("unreadable");
        throw new IllegalStateException("odd");
    }

    public static String checkedExceptionsPass() {
        String out = "";
        for (int kind = 0; kind < 3; kind++) {
            try {
                try {
                    parse(kind);
                } catch (RuntimeException e) {
                    out += "inner ";
                }
            } catch (BadRecord | java.io.IOException e) {
                out += "outer ";
            }
        }
        return out;
    }

    static class Step {
        String label = "step";

        Step() { configure(); }

        void configure() {}
    }

    static class Retry extends Step {
        String label = "retry";
        int times;

        @Override
        void configure() { times = 3; }

        String labels() { return super.label + label + times; }
    }

    public static String inheritedFields() {
        return new Retry().labels();
    }

    public static String aBoundUnderAnotherName() {
        List<Integer> queue = new ArrayList<>(List.of(1));
        List<Integer> same = queue;
        for (int i = 0; i < queue.size(); i++) {
            if (i < 3) same.add(i);
        }
        return queue.toString();
    }

    public static String theOrderOfDoubles() {
        List<Double> values = new ArrayList<>(List.of(2.0, Double.NaN, 1.0, 0.0, -0.0));
        Collections.sort(values);
        float rounded = 16777216f;
        int exact = 16777217;
        return values + " " + values.stream().mapToDouble(v -> v).min().orElse(0) + Math.max(-0.0, 0.0) + (rounded == exact);
    }

    public static String anOctalEscapeInARegex() {
        return "abc".replaceAll("\\0141", "x");
    }

    public static String aCharOrZero() {
        char letter = 'b';
        return "" + (letter > 'a' ? letter : 0);
    }

    public static String editedText() {
        StringBuilder out = new StringBuilder("a,b,");
        out.deleteCharAt(out.length() - 1).insert(0, 1.0);
        for (String word : new String[] {"mcDonald", "\u00DFe", "", null}) {
            out.append(org.apache.commons.lang3.StringUtils.capitalize(word));
        }
        return out.toString();
    }

    public static String numbersOfAnyKind() {
        String out = "";
        for (Object cell : new Object[] {7, 5000000000L, -2.5, 1e12, new java.math.BigDecimal("9.90")}) {
            out += ((Number) cell).intValue() + "/" + ((Number) cell).longValue() + " ";
        }
        java.math.BigDecimal price = new java.math.BigDecimal("100.0"), same = new java.math.BigDecimal("100");
        return out + price.max(same) + price.min(same) + price.stripTrailingZeros() + Double.valueOf(1).compareTo(2.0)
                + IntStream.range(1, 5).average().orElse(0) + IntStream.range(0, 0).average().orElse(0)
                + java.time.LocalDate.of(2024, 2, 1).lengthOfMonth();
    }

    public static String repeatedKeysFail() {
        List<String> codes = List.of("a1", "b1", "a2");
        String out = "";
        try {
            out += codes.stream().collect(Collectors.toMap(code -> code.charAt(0), code -> code)).size();
        } catch (RuntimeException e) {
            out += "refused ";
        }
        try {
            out += codes.stream().collect(ImmutableMap.toImmutableMap(code -> code.charAt(0), code -> code)).size();
        } catch (IllegalArgumentException e) {
            out += "refused";
        }
        return out;
    }
}
