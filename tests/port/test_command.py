"""`lowlevel port`, on files as people save them."""

import pytest
from click.testing import CliRunner

from lowlevel.cli.main import cli

GOOD = "package com.acme;\n// Größe\npublic class Good {\n    static int half(int n) { return n / 2; }\n}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "Good.java").write_text(GOOD, encoding="utf-8")
    return tmp_path


def run(*options, source="src", out="ported"):
    return CliRunner().invoke(cli, ["port", source, "--out", out, *options])


def read(path):
    return path.read_text(encoding="utf-8")


def test_a_clean_port_exits_with_zero(folder):
    done = run()
    assert done.exit_code == 0, done.output
    assert "Ported 1 file into ported" in done.output
    assert {file.name for file in (folder / "ported").glob("[!.]*")} == {
        "__init__.py",
        "good.py",
        "java.py",
        "PORTING.md",
    }
    assert "Nothing." in read(folder / "ported" / "PORTING.md")


def test_crlf_and_a_byte_order_mark_change_nothing(folder):
    run()
    clean = read(folder / "ported" / "good.py")
    (folder / "src" / "Good.java").write_text("\ufeff" + GOOD, encoding="utf-8", newline="\r\n")
    assert run().exit_code == 0
    assert read(folder / "ported" / "good.py") == clean


def test_another_encoding_is_named_and_can_be_given(folder):
    (folder / "src" / "Good.java").write_text(GOOD, encoding="cp1252")
    done = run()
    assert (done.exit_code, "Good.java:2: the file is not utf-8" in done.output) == (1, True)
    assert run("--encoding", "cp1252").exit_code == 0
    assert "# Größe" in read(folder / "ported" / "good.py")


@pytest.mark.parametrize("broken", ["int a = 1 +;", "int a = 1", "int f( { }"])
def test_a_syntax_error_names_its_line_and_spares_the_rest(folder, broken):
    (folder / "src" / "Bad.java").write_text(f"package com.acme;\nclass Bad {{\n  int ok;\n  {broken}\n}}\n")
    done = run()
    assert done.exit_code == 1
    assert "Bad.java:4: syntax error" in done.output
    assert "Bad.java:4" in read(folder / "ported" / "PORTING.md")
    assert (folder / "ported" / "good.py").exists()


def test_an_edited_file_is_overwritten_only_when_asked(folder):
    run()
    module = folder / "ported" / "good.py"
    edited = read(module) + "\nMINE = java.rem(1, 2)\n"
    module.write_text(edited, encoding="utf-8")
    (folder / "src" / "Good.java").write_text(GOOD.replace("n / 2", "n + 2"), encoding="utf-8")

    done = run()
    assert (done.exit_code, "good.py was edited" in done.output) == (1, True)
    assert read(module) == edited
    assert "def div(" in read(folder / "ported" / "java.py")

    assert run("--force").exit_code == 0
    assert "n + 2" in read(module)


def test_an_edit_is_no_obstacle_while_its_java_stays_the_same(folder):
    run()
    (folder / "ported" / "good.py").write_text("MINE = 1\n")
    assert run().exit_code == 0
    assert read(folder / "ported" / "good.py") == "MINE = 1\n"


def test_an_untouched_file_follows_its_java(folder):
    run()
    (folder / "src" / "Good.java").write_text(GOOD.replace("n / 2", "n + 2"), encoding="utf-8")
    assert run().exit_code == 0
    assert "n + 2" in read(folder / "ported" / "good.py")


def test_the_module_of_a_renamed_class_is_pointed_out(folder):
    run()
    (folder / "src" / "Good.java").unlink()
    (folder / "src" / "Better.java").write_text(GOOD.replace("Good", "Better"), encoding="utf-8")
    assert run().exit_code == 0
    assert "`good.py:1` an earlier port wrote this" in read(folder / "ported" / "PORTING.md")
    (folder / "ported" / "good.py").unlink()
    run()
    assert "earlier port" not in read(folder / "ported" / "PORTING.md")


def test_files_that_were_never_ported_are_left_alone(folder):
    (folder / "ported").mkdir()
    for name in ("good.py", "__init__.py"):
        (folder / "ported" / name).write_text("MINE = 1\n")
    assert run().exit_code == 1
    assert [read(folder / "ported" / name) for name in ("good.py", "__init__.py")] == ["MINE = 1\n"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"out": "my-port"}, "could not be imported"),
        ({"out": "json"}, "could not be imported"),
        ({"source": "empty"}, "neither a .java file nor a folder that holds one"),
    ],
)
def test_bad_arguments_write_nothing(folder, arguments, message):
    (folder / "empty").mkdir()
    done = run(**arguments)
    assert (done.exit_code, message in done.output) == (1, True)
    assert sorted(each.name for each in folder.iterdir()) == ["empty", "src"]


def test_a_check_before_a_port_says_what_to_do(folder):
    assert "without --check first" in run("--check").output


def test_control_characters_do_not_reach_the_terminal(folder):
    (folder / "src" / "Bad.java").write_text(
        'class Bad { boolean f(String s) { return s.matches("\\033[2J\\\\p{IsGreek}"); } }'
    )
    done = run()
    assert (done.exit_code, "\x1b" in done.output) == (1, False)
