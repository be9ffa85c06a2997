package differences;

import java.io.*;
import java.math.*;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.time.temporal.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.stream.*;
import java.util.zip.*;

/** What the generated methods do not reach. */
public class Library {
    enum Size { SMALL, MEDIUM, LARGE }

    public static String enumMaps() {
        Map<Size, Integer> stock = new EnumMap<>(Size.class);
        stock.put(Size.LARGE, 1);
        stock.merge(Size.SMALL, 2, Integer::sum);
        return stock + " " + stock.get(null) + EnumSet.allOf(Size.class);
    }

    public static String sortedMaps() {
        TreeMap<Integer, String> bands = new TreeMap<>(Map.of(0, "low", 10, "high"));
        return bands.floorEntry(7).getValue() + bands.higherKey(10) + bands.lastKey() + bands.firstEntry().getKey();
    }

    public static String hashOrder() {
        Map<String, Integer> sizes = new HashMap<>(2);
        "the quick brown fox jumps over a lazy dog and runs far away".chars().forEach(c -> sizes.put("k" + c, c));
        sizes.remove("k32");
        Map<Long, Double> odd = new HashMap<>();
        LongStream.of(-1L, 1L << 40, 17L, 1L).forEach(key -> odd.put(key, 0.5));
        Set<LocalDate> days = new HashSet<>(List.of(LocalDate.of(2024, 5, 1), LocalDate.of(2023, 1, 9)));
        return sizes.keySet() + " " + new HashMap<>(sizes).values() + odd + days;
    }

    public static String deques() {
        Deque<String> open = new LinkedList<>(List.of("b"));
        open.addFirst("a");
        open.offer("c");
        Stack<Integer> stack = new Stack<>();
        stack.push(1);
        stack.push(2);
        return open.peekLast() + open.pop() + open + stack.pop() + stack;
    }

    public static String comparators() {
        Comparator<Version> newest = Comparator.comparing((Version each) -> each.major).reversed();
        List<Version> all = new ArrayList<>(List.of(new Version(1, "b"), new Version(2, null), new Version(2, "a")));
        all.sort(newest.thenComparing(each -> each.name, Comparator.nullsLast(Comparator.naturalOrder())));
        return all + " " + Collections.min(all);
    }

    public static String collectors() {
        List<String> words = List.of("fig", "pear", "plum", "kiwi", "date");
        return words.stream().collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.mapping(word -> word.charAt(0), Collectors.toList())))
                + " " + words.stream().collect(Collectors.groupingBy(word -> word.substring(0, 1), Collectors.averagingInt(String::length)));
    }

    public static String iterators() {
        StringBuilder all = new StringBuilder();
        for (int number : new Countdown(3)) {
            all.append(number);
        }
        Iterator<Integer> steps = new Countdown(2).iterator();
        return all + " " + steps.next() + steps.hasNext() + steps.next() + steps.hasNext();
    }

    public static String instants() {
        Instant moment = Instant.parse("2024-03-31T00:59:59.5Z");
        ZonedDateTime berlin = moment.plus(Duration.ofSeconds(1)).atZone(ZoneId.of("Europe/Berlin"));
        return moment + berlin.format(DateTimeFormatter.ISO_OFFSET_DATE_TIME) + OffsetDateTime.parse("2024-01-01T10:00+05:30")
                + DateTimeFormatter.ofPattern("YYYY-ww[ HH]").format(LocalDate.of(2024, 12, 30))
                + TimeUnit.MILLISECONDS.toMinutes(-90_000) + LocalTime.of(23, 30).plusHours(2);
    }

    public static String strictDates() {
        SimpleDateFormat strict = new SimpleDateFormat("yyyy-MM-dd HH:mm");
        strict.setLenient(false);
        strict.setTimeZone(TimeZone.getTimeZone("Asia/Tokyo"));
        String all = "";
        for (String text : List.of("2024-02-30 10:00", "2024-02-29 10:00")) {
            try {
                all += strict.parse(text).getTime();
            } catch (ParseException e) {
                all += "no ";
            }
        }
        return all + new GregorianCalendar(2024, Calendar.MARCH, 0).get(Calendar.DAY_OF_MONTH);
    }

    public static String archives() throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(new GZIPOutputStream(packed))) {
            zip.putNextEntry(new ZipEntry("größe.txt"));
            zip.write("12".getBytes());
        }
        ZipInputStream zip = new ZipInputStream(new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())));
        return zip.getNextEntry().getName() + new String(zip.readAllBytes());
    }

    public static String floats() {
        return 0.1f * 3 + " " + 1e10f + " " + String.format("%s %c", 1 / 3f, 'x');
    }

    public static String codecs() throws Exception {
        String text = "Größe ~*+ 1";
        String plain = Normalizer.normalize(text, Normalizer.Form.NFD).replaceAll("\\p{M}", "").replaceAll("[^\\p{L}\\d]", "_");
        String url = java.net.URLEncoder.encode(text, "UTF-8");
        return new StringJoiner("|", "<", ">").add(plain).add(url).add(java.net.URLDecoder.decode(url, "UTF-8"))
                .add(new String(Base64.getDecoder().decode("YWI"))).add(UUID.nameUUIDFromBytes(plain.getBytes("UTF-8")).toString())
                .add(org.apache.commons.codec.digest.DigestUtils.md5Hex(text)).toString();
    }

    public static String generics() {
        List<Long> numbers = twice(List.of(-7L));
        numbers.replaceAll(number -> number * 3);
        return twice(numbers).get(3) / 2 + " " + new Box<>(7.0).equals(new Box<>(7.0)) + (twice(List.of(true)).get(0) instanceof Boolean);
    }

    private static <T> List<T> twice(List<T> items) {
        List<T> all = new ArrayList<>(items);
        all.addAll(0, items);
        return all;
    }

    static final class Box<T> {
        private final T item;

        Box(T item) {
            this.item = item;
        }

        @Override
        public boolean equals(Object other) {
            return other != null && getClass() == other.getClass();
        }
    }

    static final class Version implements Comparable<Version> {
        final int major;
        final String name;

        Version(int major, String name) {
            this.major = major;
            this.name = name;
        }

        @Override
        public int compareTo(Version other) {
            return Integer.compare(major, other.major);
        }

        @Override
        public String toString() {
            return major + name;
        }
    }

    static final class Countdown implements Iterable<Integer> {
        private final int start;

        Countdown(int start) {
            this.start = start;
        }

        @Override
        public Iterator<Integer> iterator() {
            return new Iterator<Integer>() {
                private int left = start;

                @Override
                public boolean hasNext() {
                    return left > 0;
                }

                @Override
                public Integer next() {
                    return left--;
                }
            };
        }
    }
}
