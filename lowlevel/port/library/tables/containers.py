"""Collections, optionals and streams."""

TABLE = """
[ArrayList LinkedList]
::new() ArrayList<T> = []
::new(int) ArrayList<T> = []
::new(items<T>) ArrayList<T> = list(a)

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

[Sets]
::newHashSet() HashSet<T>~ = set()
::newHashSet(Iterable<T>) HashSet<T>~ = set(a)
::newHashSet(T...) HashSet<T>~ = {*rest}
::newLinkedHashSet() LinkedHashSet<T> = java.OrderedSet()
::difference(items<T>, Set) Set<T> = java.OrderedSet(a) - b

[Maps]
::newHashMap() HashMap<K,V>~ = {}
::newLinkedHashMap() LinkedHashMap<K,V> = {}

[Arrays]
::asList(T[]) List<T> = a
::asList(T...) List<T> = [*rest]
::stream(T[]) Stream<T> = a
::equals(any, any) boolean = a == b
::copyOfRange(T[], int, int) T[] = java.sub_list(a, b, c)
::toString(String[]) String = java.to_string(a)

[[]]
clone() E[] = this[:]

[Collections]
::emptyList() List<T> = []
::emptySet() Set<T> = set()
::emptyMap() Map<K,V> = {}
::emptyIterator() Iterator<T> = iter(())
::singletonList(T) List<T> = [a]
::singleton(T) Set<T> = {a}
::singletonMap(K, V) Map<K,V> = {a: b}
::nCopies(int, T) List<T> = [b] * a
::unmodifiableList(List<T>) List<T> = a
::unmodifiableSet(Set<T>) Set<T> = a
::unmodifiableMap(Map<K,V>) Map<K,V> = a
::reverse(List) void = a.reverse()
::addAll(List<T>, T...) void = a.extend([*rest])
::addAll(Set<T>, T...) void = a.update([*rest])
::max(Collection<T>) T = max(a, key=java.natural_order)
::min(Collection<T>) T = min(a, key=java.natural_order)

[Iterable]
iterator() Iterator<E> = iter(items)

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
stream() Stream<E> = items

[List ImmutableList]
::of(T...) List<T> = [*rest]
::copyOf(items<T>) List<T> = list(a)

[List]
get(int) E = this[a]
set(int, E) void = this.__setitem__(a, b)
add(E) boolean = java.add(this, a) || this.append(a)
add(int, E) void = this.insert(a, b)
addAll(items<E>) void = this.extend(a)
indexOf(E) int = java.position(this, a)
subList(int, int) List<E> = java.sub_list(this, a, b)

[Set]
::of() Set<T> = set()
::of(T...) Set<T>~ = {*rest}
::copyOf(Collection<T>) Set<T>~ = set(a)
add(E) boolean = java.add(this, a) || this.add(a)
addAll(items<E>) void = this.update(a)
remove(E) boolean = java.remove(this, a) || this.discard(a)

[ImmutableSet]
::of(T...) Set<T> = java.OrderedSet([*rest])
::copyOf(items<T>) Set<T> = java.OrderedSet(a)
::builder() ImmutableSet.Builder<T> = []

[EnumSet]
::of(T...) TreeSet<T> = java.TreeSet([*rest])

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
::entry(K, V) Entry<K,V> = (a, b)
::ofEntries(Entry<K,V>...) Map<K,V>~ = dict([*rest])
size() int = len(this)
isEmpty() boolean = not this
get(K) V? = this.get(a)
getOrDefault(K, V) V = this.get(a, b)
containsKey(K) boolean = a in this
containsValue(V) boolean = a in this.values()
put(K, V) void = this.__setitem__(a, b)
putAll(Map<K,V>) void = this.update(a)
putIfAbsent(K, V) void = java.put_if_absent(this, a, b)
computeIfAbsent(K, Function<K,V>) V = java.compute_if_absent(this, a, b)
merge(K, V, BinaryOperator<V>) V = java.merge(this, a, b, c)
remove(K) V? = this.pop(a, None)
clear() void = this.clear()
keySet() Set<K> = this.keys()
values() Collection<V> = this.values()
entrySet() Set<Entry<K,V>> = this.items()

[Optional]
::empty() Optional<T> = None
::of|ofNullable(T) Optional<T> = a
isPresent() boolean = this is not None
isEmpty() boolean = this is None
get|getAsInt|getAsLong|getAsDouble() E = java.require(this)
orElse(null) E? = this
orElse(E) E = java.or_else(this, a)
orElseGet(Supplier<E>) E = java.or_else_get(this, a)
map(Function<E,R>) Optional<R> = java.if_present(this, a)
filter(Predicate<E>) Optional<E> = java.only_if(this, a)
ifPresent(Consumer<E>) void = java.if_present(this, a)

[IntStream]
::range(int, int) Stream<Integer> = range(a, b)
::rangeClosed(int, int) Stream<Integer> = range(a, b + 1)

[Stream]
::of(T[]) Stream<T> = a
::of(T...) Stream<T> = [*rest]
::empty() Stream<T> = []
::concat(Stream<T>, Stream<T>) Stream<T> = [*a, *b]
boxed() Stream<E> = this
distinct() Stream<E> = dict.fromkeys(this)
skip(long) Stream<E> = itertools.islice(this, a, None)
limit(long) Stream<E> = itertools.islice(this, a)
toList() List<E> = list(this)
iterator() Iterator<E> = iter(this)
average() Optional<Double> = java.average(this)
count() long = len(list(this))
findFirst|findAny() Optional<E> = next(iter(this), None)
reduce(BinaryOperator<E>) Optional<E> = java.reduce(a, this)
reduce(E, BinaryOperator<E>) E = functools.reduce(b, this, a)

[Lookahead]
hasNext() boolean = this.has_next()

[Iterator]
next() E = next(this)
"""
