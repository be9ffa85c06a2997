"""Collections, optionals and streams."""

TABLE = """
[ArrayList]
::new() ArrayList<T> = []
::new(int) ArrayList<T> = []
::new(items<T>) ArrayList<T> = list(a)

[LinkedList]
::new() LinkedList<T> = []
::new(items<T>) LinkedList<T> = list(a)

[ArrayDeque]
::new() ArrayDeque<T> = java.ArrayDeque()
::new(int) ArrayDeque<T> = java.ArrayDeque()
::new(items<T>) ArrayDeque<T> = java.ArrayDeque(a)

[Queue]
add|offer|addLast|offerLast(E) boolean = java.add(this, a) || this.append(a)
addAll(items<E>) void = this.extend(a)
push|addFirst|offerFirst(E) void = this.insert(0, a)
peek|peekFirst() E? = java.peek(this, 0)
peekLast() E? = java.peek(this, -1)
element|getFirst() E = java.end_of(this, 0)
getLast() E = java.end_of(this, -1)
poll|pollFirst() E? = java.poll_end(this, 0)
pollLast() E? = java.poll_end(this, -1)
pop|remove|removeFirst() E = java.remove_end(this, 0)
removeLast() E = java.remove_end(this, -1)

[Stack]
::new() Stack<T> = []
push(E) void = this.append(a)
peek() E = java.end_of(this, -1)
pop() E = java.remove_end(this, -1)
empty() boolean = not this

[EnumMap]
::new(Class<K>) EnumMap<K,V> = java.EnumMap()
::new(Map<K,V>) EnumMap<K,V> = java.EnumMap(a)

[SortedSet]
first() E = java.end_of(this, 0)
last() E = java.end_of(this, -1)
floor(E) E? = java.nearest(this, a, "floor")
ceiling(E) E? = java.nearest(this, a, "ceiling")

[SortedMap]
firstKey() K = java.end_of(this, 0)
lastKey() K = java.end_of(this, -1)
firstEntry() Entry<K,V>? = java.peek(this.items(), 0)
lastEntry() Entry<K,V>? = java.peek(this.items(), -1)
floorKey(K) K? = java.nearest(this, a, "floor")
ceilingKey(K) K? = java.nearest(this, a, "ceiling")
lowerKey(K) K? = java.nearest(this, a, "lower")
higherKey(K) K? = java.nearest(this, a, "higher")
floorEntry(K) Entry<K,V>? = java.nearest_entry(this, a, "floor")
ceilingEntry(K) Entry<K,V>? = java.nearest_entry(this, a, "ceiling")

[HashSet]
::new() HashSet<T>~ = set()
::new(int) HashSet<T>~ = set()
::new(Collection<T>) HashSet<T>~ = set(a)

[LinkedHashSet]
::new() LinkedHashSet<T> = java.OrderedSet()
::new(items<T>) LinkedHashSet<T> = java.OrderedSet(a)

[TreeSet]
::new() TreeSet<T> = java.TreeSet()
::new(Collection<T>) TreeSet<T> = java.TreeSet(a)

[HashMap]
::new() HashMap<K,V>~ = {}
::new(int) HashMap<K,V>~ = {}
::new(Map<K,V>) HashMap<K,V>~ = dict(a)

[LinkedHashMap]
::new() LinkedHashMap<K,V> = {}
::new(Map<K,V>) LinkedHashMap<K,V> = dict(a)

[TreeMap]
::new() TreeMap<K,V> = java.TreeMap()
::new(Map<K,V>) TreeMap<K,V> = java.TreeMap(a)

[Lists]
::newArrayList(items<T>) ArrayList<T> = list(a)
::newArrayList(T...) ArrayList<T> = [*rest]
::reverse(List<T>) List<T> = a[::-1]
::partition(List<T>, int) List<List<T>> = java.partition(a, b)

[Iterables]
::getLast(items<T>) T = java.end_of(a, -1)
::size(items<T>) int = len(list(a))

[Sets]
::newHashSet() HashSet<T>~ = set()
::newHashSet(Iterable<T>) HashSet<T>~ = set(a)
::newHashSet(T...) HashSet<T>~ = {*rest}
::newLinkedHashSet() LinkedHashSet<T> = java.OrderedSet()
::difference(items<T>, Set) Set<T> = java.OrderedSet(a) - b
::intersection(items<T>, Set) Set<T> = java.OrderedSet(b) & a
::union(items<T>, items<T>) Set<T> = java.OrderedSet([*a, *b])

[Maps]
::newHashMap() HashMap<K,V>~ = {}
::newLinkedHashMap() LinkedHashMap<K,V> = {}

[Arrays]
::asList(T[]) List<T> = a
::asList(T...) List<T> = [*rest]
::stream(T[]) Stream<T> = a
::equals(any, any) boolean = a == b
::fill(T[], T) void = java.fill(a, b)

[[]]
clone() E[] = this[:]

[Collections]
::emptyList() List<T> = []
::emptySet() Set<T> = set()
::emptyMap() Map<K,V> = {}
::singletonList(T) List<T> = [a]
::singleton(T) Set<T> = {a}
::singletonMap(K, V) Map<K,V> = {a: b}
::nCopies(count, T) List<T> = [b] * a
::unmodifiableList(List<T>) List<T> = a
::unmodifiableSet(Set<T>) Set<T> = a
::unmodifiableMap(Map<K,V>) Map<K,V> = a
::reverse(List) void = a.reverse()
::addAll(List<T>, T...) void = a.extend([*rest])
::addAll(Set<T>, T...) void = a.update([*rest])
::frequency(items<T>, T) int = list(a).count(b)

[Collection]
size() int = len(this)
isEmpty() boolean = not this
contains(E) boolean = a in this
containsAll(items<E>) boolean = set(this).issuperset(a)
add(E) boolean = java.add(this, a)
remove(E) boolean = java.remove(this, a)
removeAll(Collection<E>) boolean = java.remove_all(this, a)
retainAll(Collection<E>) boolean = java.retain_all(this, a)
removeIf(Predicate<E>) boolean = java.remove_if(this, a)
clear() void = this.clear()
stream|parallelStream() Stream<E> = items

[List ImmutableList]
::of(some<T>...) List<T> = [*rest]
::copyOf(items<T>) List<T> = list(a)

[List]
get(index) E = this[a]
set(index, E) E = java.replace(this, a, b) || this.__setitem__(a, b)
add(E) boolean = java.add(this, a) || this.append(a)
add(int, E) void = java.insert(this, a, b)
addAll(items<E>) void = this.extend(a)
addAll(int, items<E>) void = java.insert(this, a, *b)
replaceAll(UnaryOperator<E>) void = java.replace_each(this, a)
indexOf(E) int = java.position(this, a)
subList(int, int) List<E> = java.sub_list(this, a, b)

[Set]
::of() Set<T> = set()
::of(some<T>...) Set<T>~ = {*rest}
::copyOf(Collection<T>) Set<T>~ = set(a)
add(E) boolean = java.add(this, a) || this.add(a)
addAll(items<E>) void = this.update(a)
remove(E) boolean = java.remove(this, a) || this.discard(a)

[ImmutableSet]
::of(some<T>...) Set<T> = java.OrderedSet([*rest])
::copyOf(items<T>) Set<T> = java.OrderedSet(a)
::builder() ImmutableSet.Builder<T> = []

[EnumSet]
::of(T...) EnumSet<T> = java.EnumSet([*rest])
::noneOf(Class<T>) EnumSet<T> = java.EnumSet()

[ImmutableList]
::builder() ImmutableList.Builder<T> = []

[ImmutableMap]
::builder() ImmutableMap.Builder<K,V> = {}
::copyOf(Map<K,V>) Map<K,V> = dict(a)

[ImmutableList.Builder]
::new() ImmutableList.Builder<T> = []
build() List<E> = list(this)

[ImmutableSet.Builder]
::new() ImmutableSet.Builder<T> = []
build() Set<E> = java.OrderedSet(this)

[ImmutableMap.Builder]
::new() ImmutableMap.Builder<K,V> = {}
build|buildOrThrow() Map<K,V> = dict(this)

[Map]
::entry(some<K>, some<V>) Entry<K,V> = (a, b)
::ofEntries(Entry<K,V>...) Map<K,V>~ = java.to_map([*rest], {}, ValueError)
::copyOf(Map<K,V>) Map<K,V>~ = dict(a)
size() int = len(this)
isEmpty() boolean = not this
get(K) V? = this.get(a)
getOrDefault(K, V) V = this.get(a, b)
containsKey(K) boolean = a in this
containsValue(V) boolean = a in this.values()
put(K, V) V? = java.replace(this, a, b) || this.__setitem__(a, b)
compute(K, BiFunction<K,V,V>) V? = java.compute(this, a, b)
putAll(Map<K,V>) void = this.update(a)
putIfAbsent(K, V) V? = java.put_if_absent(this, a, b)
computeIfPresent(K, BiFunction<K,V,V>) V? = java.compute_if_present(this, a, b)
computeIfAbsent(K, Function<K,V>) V = java.compute_if_absent(this, a, b)
merge(K, V, BinaryOperator<V>) V = java.merge(this, a, b, c)
remove(K) V? = this.pop(a, None)
clear() void = this.clear()
keySet() Set<K> = this.keys()
values() Collection<V> = this.values()
entrySet() Set<Entry<K,V>> = this.items()

[Optional]
::empty() Optional<T> = None
::of(some<T>) Optional<T> = a
::ofNullable(T) Optional<T> = a
flatMap(Function<E,R>) R = java.if_present(this, a)
isPresent() boolean = this is not None
isEmpty() boolean = this is None
get|getAsInt|getAsLong|getAsDouble() E = java.present(this)
orElse(null) E? = this
orElse(E) E = java.or_else(this, a)
orElseGet(Supplier<E>) E = java.or_else_get(this, a)
map(Function<E,R>) Optional<R> = java.if_present(this, a)
filter(Predicate<E>) Optional<E> = java.only_if(this, a)
ifPresentOrElse(Consumer<E>, Runnable) void = java.present_or_else(this, a, b)
ifPresent(Consumer<E>) void = java.if_present(this, a)

[IntStream]
::range(int, int) Stream<Integer> = range(a, b)
::rangeClosed(int, int) Stream<Integer> = range(a, b + 1)
::of(int...) Stream<Integer> = [*rest]

[LongStream]
::range(long, long) Stream<Long> = range(a, b)
::rangeClosed(long, long) Stream<Long> = range(a, b + 1)
::of(long...) Stream<Long> = [*rest]

[StreamSupport]
::stream(items<T>, boolean) Stream<T> = a

[Iterable]
spliterator() Iterable<E> = items

[Stream]
::of(T[]) Stream<T> = a
::of(T...) Stream<T> = [*rest]
::empty() Stream<T> = []
::concat(Stream<T>, Stream<T>) Stream<T> = [*a, *b]
boxed() Stream<E> = this
distinct() Stream<E> = dict.fromkeys(this)
takeWhile(Predicate<E>) Stream<E> = itertools.takewhile(a, this)
skip(long) Stream<E> = itertools.islice(this, a, None)
limit(long) Stream<E> = itertools.islice(this, a)
toList() List<E> = list(this)
average() Optional<Double> = java.average(this)
count() long = len(list(this))
findFirst|findAny() Optional<E> = next(iter(this), None)
reduce(BinaryOperator<E>) Optional<E> = java.reduce(a, this)
reduce(E, BinaryOperator<E>) E = functools.reduce(b, this, a)
reduce(R, BiFunction<R,E,R>, BinaryOperator<R>) R = functools.reduce(b, this, a)

[Iterator]
next() E = next(this)

[NextItem]
next() E = this

[Object]
::endOfData() T = java.end_of_data()

[Tuple2]
::new|apply(K, V) Tuple2<K,V> = (a, b)

[AbstractMap.SimpleEntry SimpleEntry AbstractMap.SimpleImmutableEntry]
::new(K, V) Entry<K,V> = (a, b)
"""
