"""What has no translation with the same meaning is reported, kept and made to raise. The rest is still ported."""

import pytest

from lowlevel.port.translate.grammar import GRAMMAR

REGISTER = (
    'SparkSession.active().udf().register("size", (UDF1<String, Integer>) String::length, DataTypes.IntegerType);'
)
REFUSED = {
    'return col("a").equals("b");': "is `equalTo` meant?",
    'return text == "a";': "`==` on String compares identity",
    "Integer a = 1000, b = 1000; return a == b;": "`==` on Integer compares identity",
    "return Long.valueOf(1).equals(1);": "always false in Java",
    "return List.of(1L).contains(1);": "List.contains(int) is not translated",
    'return "" + col("a");': "Python spells Column differently",
    'return "" + new int[0];': "Python spells int[] differently",
    'return "" + Set.of("a", "b");': "hash order",
    'return text.matches("[a-z&&[^b]]");': "combines character sets",
    'return text.matches("\\\\p{IsGreek}+");': "has no Python form",
    'return String.format("%e", 1.0);': "the format %e is not translated",
    "return String.format(text, 1);": "not a constant",
    "try { return text.trim(); } catch (ClassCastException e) { return null; }": "cannot be caught",
    'return new java.text.SimpleDateFormat("G");': "the field G of a date pattern",
    'Dataset<Row> d = null; return d.join(d, callUDF("f", col("a"), col("b")), "left");': "an outer, semi or anti join",
    "record Pair(List<String> parts) {} return 1;": "record declaration",
    "out: for (;;) { for (;;) { break out; } } return null;": "more than one loop",
    "synchronized (text) { return text; }": "synchronized statement",
    "try { return text; } catch (RuntimeException e) { return 1; } catch (Exception e) { return 2; }": "tell apart",
    "return lit();": "functions.lit() is not translated",
    "return text.intern();": "String.intern() is not translated",
    'return no_such_function("a");': "is not in the sources",
    'return functions.typedlit("a", null);': "has no counterpart of functions.typedlit",
    'return functions.upper(col("a"), 1, 2);': "functions.upper(Column, int, int) is not translated",
    "return Elsewhere.helper(text);": "Elsewhere.helper(String) is not translated",
    "return java.nio.file.Paths.get(text);": "java.nio.file.Paths.get(String) is not translated",
    "List<String> l = new ArrayList<>(); return l.addAll(l);": "has no Python counterpart",
    "Map<String, String> m = new HashMap<>(); m.keySet().remove(text); return m;": "through its keys",
    'Object o = 0.1f; return "" + o;': "may hide a value that Python spells differently",
    'List<Object> l = List.of(new int[0]); return "" + l.get(0);': "may hide a value that Python spells differently",
    "Map<String, String> m = new HashMap<>(); Set<String> k = m.keySet(); k.clear(); return m;": "through its keys",
    "List<String> l = Arrays.asList(text); Collections.sort(l.subList(0, 1)); return l;": "through `subList`",
    'return List.of(col("a")).contains(col(text));': "compares its Column items by other rules",
    "Set<java.math.BigDecimal> s = new HashSet<>(); return s;": "compares its BigDecimal items by other rules",
    "Map<List<String>, String> m = new HashMap<>(); return m;": "as a key",
    "return Optional.of(text) != null;": "a null Optional",
    "try { throw new Exception(); } catch (RuntimeException e) { return 1; }": "tell apart a RuntimeException",
    "for (int i = 1; ; i *= 2) { try { continue; } finally { text += i; } }": "before `finally` has run",
    "return new Object() { int a; int b() { return a; } };": "anonymous class",
}


@pytest.mark.parametrize(("body", "reason"), REFUSED.items())
def test_refused(translate, body, reason):
    done = translate(A=f"static int fine() {{ return 1; }}\nstatic Object f(String text) {{\n{body}\n}}")
    assert [(problem.file, problem.line) for problem in done.problems] == [("A.java", 4)]
    assert reason in done.problems[0].message
    module = done.load("a")
    assert module.fine() == 1
    with pytest.raises(NotImplementedError, match=r"A\.java:4"):
        module.f("x")


def test_the_text_of_an_untyped_cell_gets_a_note(translate):
    done = translate(A="static String f(Row row) {\nObject cell = row.get(0);\nreturn row.getString(1) + cell; }")
    assert (done.problems, [(note.line, "float" in note.message) for note in done.notes]) == ([], [(4, True)])


def test_the_original_stays_beside_the_raise(translate):
    done = translate(
        A="""
        static int f(int n) {
            n |= 1;
            // the odd one
            Thread.sleep(
                n);
            return n;
        }"""
    )
    assert done.text("a") == (
        "def f(n: int) -> int:\n"
        "    n |= 1\n"
        "    # the odd one\n"
        "    # TODO: port by hand.\n"
        "    # Thread.sleep(\n"
        "    #     n);\n"
        '    raise NotImplementedError("A.java:5: Thread.sleep(int) is not translated")\n'
        "    return n\n"
    )


def test_a_refused_declaration_leaves_no_name_undefined(translate):
    done = translate(A="static int f() {\nint size = Mystery.size();\nreturn size; }")
    assert 'size = java.to_do("A.java:3: ' in done.text("a")
    with pytest.raises(NotImplementedError):
        done.load("a").f()


def test_a_fault_of_the_porter_does_not_pass_for_unsupported_java(translate, monkeypatch):
    monkeypatch.setitem(GRAMMAR.expressions, "true", lambda *_: [][0])
    done = translate(A="static boolean f() { return true; } static int g() { return 1; }")
    assert "IndexError at test_refusals.py" in done.problems[0].message
    assert "a fault in lowlevel" in done.problems[0].message
    assert done.load("a").g() == 1


def test_only_a_catch_that_could_swallow_a_to_do_lets_it_by(translate):
    done = translate(A="static void f() { Mystery.go(); } static void g() { try { g(); } catch (Exception e) {} }")
    assert "except NotImplementedError" not in done.text("a")


def test_a_catch_does_not_swallow_what_is_left_to_do(translate):
    done = translate(
        A="""
        static int helper() { return Mystery.value(); }
        static int f() { try { return helper(); } catch (Exception e) { return 0; } }"""
    )
    with pytest.raises(NotImplementedError):
        done.load("a").f()


@pytest.mark.parametrize(
    "members",
    [
        "static final List<String> NAMES = Mystery.load();",
        "static final List<String> NAMES = new ArrayList<>(); static { NAMES.add(Mystery.name()); }",
        "static final List<String> NAMES; static { NAMES = Mystery.load(); }",
        "static final List<String> NAMES = load(); static List<String> load() { return Mystery.load(); }",
    ],
)
def test_a_refused_constant_raises_when_it_is_used_and_not_on_import(translate, members):
    done = translate(
        A=members, B="static final int N = A.NAMES.size(); static int f() { return N; } static int g() { return 2; }"
    )
    assert "A.java" in {problem.file for problem in done.problems}
    module = done.load("b")
    assert module.g() == 2
    with pytest.raises(NotImplementedError):
        module.f()


def test_access_control_is_not_dropped_in_silence(translate):
    done = translate(
        A="""
        @Compute public void run(
            @StopPropagating(markings = {"x"}) @Input("/in") FoundryInput in, @Output("/out") FoundryOutput out) {}"""
    )
    assert [str(problem) for problem in done.problems] == [
        "A.java:3: @StopPropagating has no counterpart off the platform"
    ]
    with pytest.raises(NotImplementedError):
        done.load("a").a(None, None)


def test_an_unknown_superclass_stops_construction(translate):
    done = translate(A="static class B extends Mystery { int f() { return 1; } }")
    assert "the supertype Mystery" in done.problems[0].message
    with pytest.raises(NotImplementedError):
        done.load("a").B()


@pytest.mark.parametrize(
    ("body", "note"),
    [
        ('for (String key : Map.of("a", 1, "b", 2).keySet()) { text += key; }', "order of a hash map"),
        ("assert text != null;", "skips an `assert`"),
        ("Row row = null; lit(row.get(0));", "makes an int or a double literal"),
        ("text.split(text);", "made at run time"),
        (f'{REGISTER} expr("CASE WHEN a IS NULL THEN 0 ELSE size(a) END");', "on every row"),
        (f'{REGISTER} Dataset<Row> d = null; d.select(coalesce(col("b"), callUDF("size", col("a"))));', "another name"),
        (
            "List<String> seen = new ArrayList<>(); Dataset<Row> d = null;"
            " d = d.filter(row -> seen.isEmpty()); d.count(); seen.add(text);",
            "may see this change in Java",
        ),
        ("try { Integer.parseInt(text); } catch (Exception e) { text = e.getMessage(); }", "other words"),
        ("Row row = null; try { row.getLong(0); } catch (Exception e) {}", "ClassCastException"),
        ("try { text.charAt(9); } catch (ArrayIndexOutOfBoundsException e) {}", "one IndexError"),
        ('List<String> fixed = List.of("a"); fixed.add(text);', "immutable"),
        ("List<String> l = new ArrayList<>(); for (String each : l) { l.remove(each); }", "changes the size"),
        ("List<String> l = new ArrayList<>(); List<String> part = l.subList(0, 1); l.set(0, text);", "later"),
        ("Set<Object> keys = new HashSet<>(); keys.add(1L);", "as one item"),
        ("Object cell = 'c'; boolean is = cell instanceof String;", "counts as a String"),
        ("Math.sin(1);", "last digit"),
        ("f(text);", "recursive"),
        ("System.out.println(new int[0]);", "as Python does"),
        ("java.time.LocalDateTime.parse(text).plusDays(1);", "9999"),
        (
            "List<Stream<String>> l = new ArrayList<>();"
            ' for (String each : text.split(",")) { l.add(Stream.of("a").map(it -> it + each)); }',
            "later turn",
        ),
    ],
)
def test_noted(translate, body, note):
    done = translate(A=f"static void f(String text) {{ {body} }}")
    assert done.problems == []
    assert [note in each.message for each in done.notes] == [True]


def test_an_enum_with_bodies_raises_where_its_members_are_used(translate):
    done = translate(
        A="""
        enum Sign { PLUS { int of(int n) { return n; } },
            MINUS { int of(int n) { return -n; } }; int of(int n) { return 0; } }
        static int f() { return Sign.MINUS.of(1); }"""
    )
    assert "constant with a body" in done.problems[0].message
    with pytest.raises(NotImplementedError):
        done.load("a").f()
