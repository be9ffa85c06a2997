"""Finds the sources, the tests and the resources in a folder, which may be a whole Gradle or Maven repository."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from lowlevel.contract.errors import InvalidValueError

_SERVICE = "META-INF/services/com.palantir.transforms.lang.java.api.PipelineDefiner"


def java_files(sources: Iterable[Path]) -> dict[Path, str]:
    """Each Java file in or under the sources, with the name that messages call it by."""
    found: dict[Path, str] = {}
    for source in sources:
        files = _sources_in(source) if source.is_dir() else [source]
        if not source.exists() or not files or files[0].suffix != ".java":
            raise InvalidValueError(f"{source} is neither a .java file nor a folder that holds one.")
        for file in files:
            if not file.stem.endswith("-info"):
                found.setdefault(file.resolve(), file.relative_to(source).as_posix() if source.is_dir() else file.name)
    return found


def _sources_in(folder: Path) -> list[Path]:
    """In a repository, those of its source sets, and not what a build or an editor has left there."""
    files = sorted(folder.rglob("*.java"))
    homes = {
        file: home.relative_to(folder).parts
        for file in files
        if (home := source_set(file)) and home.is_relative_to(folder)
    }
    own = [
        file
        for file, parts in homes.items()
        if not any(part in ("build", "buildSrc") or part[0] == "." for part in parts)
    ]
    return own or files


def source_set(file: Path) -> Path | None:
    """The folder such as `src/main` whose `java` holds the file."""
    return next(
        (each.parent for each in file.parents if each.name == "java" and each.parent.parent.name == "src"), None
    )


def is_in_tests(file: Path) -> bool:
    home = source_set(file)
    return home is not None and "test" in home.name.lower()


def resources(files: Iterable[Path], *, of_tests: bool) -> dict[str, Path]:
    """The resources beside these sources, by their paths on the class path. Links are left out."""
    folders = sorted(
        {home / "resources" for file in files if (home := source_set(file)) and is_in_tests(file) == of_tests}
    )
    found = ((folder, path) for folder in reversed(folders) for path in sorted(folder.rglob("*")))
    return {
        path.relative_to(folder).as_posix(): path for folder, path in found if path.is_file() and not path.is_symlink()
    }


def registered_definers(files: Iterable[Path]) -> list[str]:
    """The classes that the repository names as its pipeline definers."""
    lists = sorted({home / "resources" / _SERVICE for file in files if (home := source_set(file))})
    lines = (line for each in lists if each.is_file() for line in each.read_text("utf-8-sig", "replace").splitlines())
    return [name.replace("$", ".") for line in lines if (name := line.partition("#")[0].strip())]
