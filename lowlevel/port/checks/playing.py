"""Plays one history through two versions of a transform, and finds the first build at which they part."""

from __future__ import annotations

import gzip
import io
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from attrs import frozen

from lowlevel.contract.enums import ReadRange
from lowlevel.contract.errors import SetupError
from lowlevel.contract.names import count
from lowlevel.declare.transforms import Transform
from lowlevel.testing.comparing import difference
from lowlevel.testing.histories import History, Step
from lowlevel.testing.scenario import Built, Scenario

_MAX_ERROR_LINES = 8


@frozen
class Played:
    builds: int
    # What went wrong, or None if the two versions agreed throughout.
    fault: str | None
    # The builds in which both versions failed, and so nothing was compared.
    failed_alike: int = 0


def play(
    java: Transform, python: Transform, history: History, ignored: Collection[str], settings: Mapping[str, Any]
) -> Played:
    story: list[str] = []
    failures: list[str] = []
    has_written = False
    with Scenario(**settings) as java_side, Scenario(**settings) as python_side:
        for number, step in enumerate(history, 1):
            story.append(f"{number}. {_describe(step)}")
            # Python goes first, so that it cannot lean on a UDF or a view that only the Java has registered.
            ported, original = _build(python_side, step, python), _build(java_side, step, java)
            if isinstance(original, Exception) and isinstance(ported, Exception):
                failures.append(_brief(original))
                continue
            if isinstance(original, Exception) or isinstance(ported, Exception):
                side, error = ("Java", original) if isinstance(original, Exception) else ("Python", ported)
                faults = [f"Only the {side} failed: {_brief(error)}"]
            else:
                faults = list(_decisions(_by_dataset(java, original), _by_dataset(python, ported)))
                faults += [
                    fault for path in java.output_paths for fault in _content(path, java_side, python_side, ignored)
                ]
            if faults:
                return Played(number, "\n".join([f"After {count(number, 'build')}:", *story, "", *faults]))
            has_written |= any(len(java_side.content(path) or ()) for path in java.output_paths)
    if not has_written:
        often = "EVERY build" if len(failures) == len(history) else count(len(failures), "build")
        reason = (
            f"Both fail. They failed in {often}. The Java says: {failures[0]}"
            if failures
            else "Neither wrote a row or a file."
        )
        return Played(len(history), f"The samples prove nothing. {reason}")
    return Played(len(history), None, len(failures))


def _build(scenario: Scenario, step: Step, transform: Transform) -> Built | Exception:
    scenario.apply(step)
    try:
        return scenario.build(transform, force=step.force)
    except SetupError:
        raise
    except Exception as error:
        return error


def _brief(error: object) -> str:
    lines = str(error).strip().splitlines()
    # An error in a UDF arrives with a worker's traceback, whose end says the most.
    is_traceback = any(line.startswith("Traceback") for line in lines)
    own = [line for line in lines if not line.lstrip().startswith(("at ", "... "))]
    return f"{type(error).__name__}: " + "\n".join(
        own[-_MAX_ERROR_LINES:] if is_traceback else lines[:_MAX_ERROR_LINES]
    )


def _describe(step: Step) -> str:
    changes = [f"{each.kind} of {count(len(each.files), 'file')} in {each.dataset}" for each in step.changes]
    return ", ".join(changes) or "a forced build with nothing new"


def _by_dataset(transform: Transform, built: Built) -> dict[str, str]:
    """What a build did, in words. The two versions may call their parameters differently."""
    decisions: dict[str, str] = {"The build is": built.status}
    for path in transform.input_paths:
        read = {
            part
            for name, marker in transform.inputs.items()
            if marker.path == path
            for part in built.ranges.get(name, ())
        }
        decisions[f"{path} is read as"] = " and ".join(part.name for part in ReadRange if part in read) or "nothing"
    for name, marker in transform.outputs.items():
        decisions[f"{marker.path} is written as"] = built.modes[name].name if name in built.modes else "nothing"
    return decisions


def _decisions(java: Mapping[str, str], python: Mapping[str, str]) -> Iterator[str]:
    for subject, decision in java.items():
        if decision != python[subject]:
            yield f"{subject} {decision} in Java, and {python[subject]} in Python."


def _content(path: str, java: Scenario, python: Scenario, ignored: Collection[str]) -> Iterator[str]:
    expected, actual = _layout(java, path), _layout(python, path)
    if expected != actual:
        yield f"{path} has another schema or format.\n  Java:   {expected}\n  Python: {actual}"
    elif found := difference(_unpacked(python.content(path)), _unpacked(java.content(path)), ignore_columns=ignored):
        yield f"Compared with Java's, Python's {path} has\n{found}"


def _unpacked(content: Any) -> Any:
    """The files with what each archive holds in its place. Its own bytes differ by the time and the compressor."""
    if not isinstance(content, Mapping):
        return content
    files: dict[str, bytes] = {}
    for path, data in content.items():
        try:
            if data[:2] == b"PK":
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    files |= {f"{path}!/{name}": archive.read(name) for name in archive.namelist()}
            else:
                files[path] = b"gzip:" + gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
        except (zipfile.BadZipFile, OSError, EOFError, zlib.error):
            files[path] = data
    return files


def _layout(scenario: Scenario, path: str) -> str:
    dataset = scenario.store.dataset(path)
    table = dataset.head().table if dataset.exists() else None
    if table is None:
        return "plain files" if dataset.exists() else "never written"
    return ", ".join(f"{field.name} {field.type}" for field in dataset.read().schema) + f"; {table.settings}"
