"""Keeps each module's code and facts in `__pycache__`, where they count only for the very text that they came from."""

from __future__ import annotations

import hashlib
import importlib.util
import marshal
import pkgutil
import secrets
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType

from lowlevel.declare.digest.syntax import Syntax, read_syntax
from lowlevel.engines.bytecode import SourceOnly

# Another lowlevel may find other facts, and another Python compiles other code.
_READER = hashlib.sha256(repr((pkgutil.get_data(__package__, "syntax.py"), sys.version, sys.flags.optimize)).encode())


class CachedLoader(SourceOnly):
    """Imports a module with the code that its digest describes, so that neither has to compile it."""

    def get_code(self, fullname: str) -> CodeType:
        """Of the file as it is now."""
        package = fullname if self.is_package(fullname) else fullname.rpartition(".")[0]
        return syntax_of(text_of(self.path), self.path, package).code or super().get_code(fullname)


def text_of(file: str) -> bytes:
    """A module's text, whichever line endings it was checked out with."""
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
        return stream.read().replace(b"\r\n", b"\n")


@lru_cache(maxsize=2048)
def syntax_of(text: bytes, file: str, package: str) -> Syntax:
    """The facts of a module of this package."""
    hashed = _READER.copy()
    hashed.update(marshal.dumps((text, file, package), 2))
    key, cache = hashed.digest(), importlib.util.cache_from_source(file, optimization="lowlevel")
    with suppress(OSError, EOFError, TypeError, ValueError), open(cache, "rb", buffering=0) as stream:  # noqa: PTH123
        if (kept := stream.read()).startswith(key):
            return Syntax(*marshal.loads(kept[len(key) :]))
    found = read_syntax(text, file, package)
    if not sys.dont_write_bytecode:
        with suppress(OSError):
            _write(Path(cache), key + marshal.dumps(tuple(found)), like=Path(file))
    return found


def _write(cache: Path, content: bytes, like: Path) -> None:
    """Whole or not at all, and no more readable than the source."""
    cache.parent.mkdir(parents=True, exist_ok=True)
    draft = cache.with_suffix(f".{secrets.token_hex(4)}.pyc")
    try:
        draft.touch(like.stat().st_mode & 0o666 | 0o200)
        draft.write_bytes(content)
        draft.replace(cache)
    finally:
        draft.unlink(missing_ok=True)
