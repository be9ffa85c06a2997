"""Random Java methods give the same results in the JVM and in their ports, unless the port reports their line.

`LOWLEVEL_PORT_METHODS=10000` makes it a long run, and `LOWLEVEL_PORT_SEED` another one.
"""

import importlib
import json
import math
import os
import shutil
import struct
import subprocess
import warnings
from pathlib import Path

from lowlevel.port import port
from tests.port.generated.grammar import Methods

COUNT = int(os.environ.get("LOWLEVEL_PORT_METHODS", 150))
SEED = os.environ.get("LOWLEVEL_PORT_SEED", "0")
PER_CLASS = 25
IMPORTS = "java.math.* java.text.* java.time.* java.time.format.* java.time.temporal.* java.util.* java.util.stream.*"
ROWS = [
    (1, 2, 3, 0.5, "a", "12", 4, True, "b"),
    (-7, 3, -(2**40), -2.5, "a,b,,", " x ", -1, False, "7"),
    (2**31 - 1, -(2**31), 2**63 - 1, 1e300, "Stra\u00dfe", "a", 2**31 - 1, True, "\u00e9"),
    (0, -1, -(2**63), -0.0, None, "", None, None, " "),
    (2_000_000_000, 40, 2**53 + 1, 2.0**53, "-2147483649", None, 0, False, "Z"),
    (2, 0, 0, 2147483647.5, "12", "1e3", 2, None, "z"),
]


def java_row(row):
    a, b, k, x, s, t, n, f, c = (json.dumps(each) for each in row)
    return f"{{{a}, {b}, {k}L, {x}, {s}, {t}, {n}, {f}, {c}.charAt(0)}}"


def show(value):
    if isinstance(value, list):
        return f"[{','.join(map(show, value))}]"
    if isinstance(value, str):
        units = struct.iter_unpack(">H", value.encode("utf-16-be", "surrogatepass"))
        return "'" + "".join(chr(unit) if 32 <= unit < 127 else f"\\{unit}" for (unit,) in units) + "'"
    if isinstance(value, float):
        return f"d{struct.unpack('>q', struct.pack('>d', math.nan if math.isnan(value) else value))[0]}"
    return json.dumps(value)


def outcome(function, row, unsupported):
    """What the call gives, or None if the port itself says, as it runs, that it cannot do what Java does."""
    try:
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            shown = show(function(*row))
        return None if warned else shown
    except unsupported:
        return None
    except Exception:
        return "throws"


def test_no_difference_goes_unreported(tmp_path, monkeypatch):
    maker, sources = Methods(SEED), tmp_path / "src"
    methods = [maker.next(f"m{number}") for number in range(COUNT)]
    classes = {f"Part{start // PER_CLASS}": methods[start : start + PER_CLASS] for start in range(0, COUNT, PER_CLASS)}
    sources.mkdir()
    for name, members in classes.items():
        head = "".join(f"import {each}; " for each in IMPORTS.split()) + f"public class {name} {{"
        (sources / f"{name}.java").write_text("\n".join([head, *members, "}"]))
    done = port([sources], tmp_path / "generated_port")
    findings = [*done.problems, *done.notes]
    reported = {int(each.file[4:-5]) * PER_CLASS + each.line - 2 for each in findings}

    shutil.copy(Path(__file__).with_name("Runner.java"), sources)
    (sources / "Arguments.java").write_text(
        f"class Arguments {{ static Object[][] ROWS = {{{', '.join(map(java_row, ROWS))}}}; }}"
    )
    compiled = subprocess.run(
        ["javac", "-nowarn", *sources.glob("*.java")], cwd=tmp_path, capture_output=True, text=True
    )
    assert compiled.returncode == 0, compiled.stderr[:5000]
    command = ["java", "-Duser.language=en", "-Duser.country=US", "-cp", sources, "Runner", *classes]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len(lines) == COUNT * len(ROWS)

    monkeypatch.syspath_prepend(tmp_path)
    unsupported = getattr(importlib.import_module("generated_port.java"), "Unsupported", ())
    differences = {}
    for name, row, expected in (line.split(" ", 2) for line in lines):
        number = int(name[1:])
        if number not in reported:
            function = getattr(importlib.import_module(f"generated_port.part{number // PER_CLASS}"), name)
            if (actual := outcome(function, ROWS[int(row)], unsupported)) is None:
                reported.add(number)
            elif actual != expected:
                body = methods[number].partition("long total = 0;")[2].partition("return Arrays")[0]
                differences[name] = f"{name}{ROWS[int(row)]}: {body}\n  Java:   {expected}\n  Python: {actual}"
    print(
        f"{COUNT} methods, {len(reported)} reported, {len(differences)} different",
        *sorted({each.message for each in findings}),
        sep="\n",
    )
    assert not differences, "\n".join(sorted(differences.values(), key=len)[:15])
    assert [str(each) for each in done.problems if "a fault in lowlevel" in each.message] == []
    # Neither reporting everything nor failing everywhere may pass.
    assert len(reported) < COUNT / 10
    assert sum(line.endswith("throws") for line in lines) < len(lines) / 2
