"""Java's regular expressions, on Python's engine."""

from __future__ import annotations

import itertools
import re
import unicodedata

from lowlevel.port.semantics.strings import length

_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\0[0-3][0-7]{2}|\\[pP]\{\w+}|\\k<\w+>|\\.|\(\?<(?=\w)|\(\?[a-zA-Z-]+[:)]|\[\^?]?|&&|.", re.S
)
_BREAKS = r"\n\r\x85\u2028\u2029"
_SETS = {
    r"\h": r" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000",
    r"\v": r"\x0b\f" + _BREAKS,
    r"\p{Alpha}": "a-zA-Z",
    r"\p{Alnum}": "a-zA-Z0-9",
    r"\p{Digit}": "0-9",
    r"\p{Lower}": "a-z",
    r"\p{Upper}": "A-Z",
    r"\p{Space}": r"\s",
    r"\p{Punct}": r"!-/:-@\[-`{-~",
    r"\p{ASCII}": r"\x00-\x7f",
    r"\p{Cntrl}": r"\x00-\x1f\x7f",
    r"\p{Print}": " -~",
    r"\p{InCombiningDiacriticalMarks}": r"\u0300-\u036f",
}
_END = r"(?=(?:\r\n|(?<!\r)\n|[\r\x85\u2028\u2029])?\Z)"
_OUTSIDE_SETS = {
    "$": _END,
    r"\Z": _END,
    r"\z": r"\Z",
    r"\b": r"(?u:\b)",
    r"\B": r"(?u:\B)",
    r"\R": rf"(?:\r\n|[\x0b\f{_BREAKS}])",
    "(?<": "(?P<",
}


# A plain dict, since a function under `lru_cache` cannot be sent to Spark's workers by value.
_COMPILED: dict[str, re.Pattern[str]] = {}


def pattern(regex: str) -> re.Pattern[str]:
    """Compiles a Java regex, in which `\\w` and `\\d` are ASCII. Raises for syntax that has no Python form."""
    if len(_COMPILED) > 1000:
        _COMPILED.clear()
    return _COMPILED.get(regex) or _COMPILED.setdefault(regex, _compile(regex))


def _compile(regex: str) -> re.Pattern[str]:
    flags = re.match(r"(\(\?[is]+\))*", regex)
    prefix = flags[0] if flags else ""
    converted, in_set = prefix, False
    for token in _TOKEN.findall(regex[len(prefix) :]):
        if token.startswith(r"\Q"):
            converted += re.escape(token[2:].removesuffix(r"\E"))
        elif token.startswith(r"\0") and len(token) > 2:
            converted += re.escape(chr(int(token[2:], 8)))
        elif re.fullmatch(r"\\[pP]\{[LMNPSZ][a-z]?}", token):
            converted += _category(token) if in_set else f"[{_category(token)}]"
        elif token in _SETS:
            converted += _SETS[token] if in_set else f"[{_SETS[token]}]"
        elif in_set and (token[0] == "[" or token == "&&"):
            raise NotImplementedError(f"The regex {regex} combines character sets, which Python cannot")
        elif in_set or token[0] == "[":
            converted, in_set = converted + token, token != "]"
        elif token.startswith(r"\k<"):
            converted += f"(?P={token[3:-1]})"
        elif re.fullmatch(r"\(\?[a-zA-Z-]+[:)]", token) and token != "(?i:":
            raise NotImplementedError(f"The regex {regex} sets flags in a way that Python cannot")
        else:
            is_any = token == "." and "s" not in prefix
            converted += f"[^{_BREAKS}]" if is_any else _OUTSIDE_SETS.get(token, token)
    try:
        return re.compile(converted, re.ASCII)
    except re.error as error:
        raise NotImplementedError(f"The regex {regex} has no Python form ({error.msg})") from error


def _category(token: str) -> str:
    """The ranges of a Unicode category such as `\\p{L}`, or with a capital P of all others."""

    def belongs(point: int) -> bool:
        return unicodedata.category(chr(point)).startswith(token[3:-1]) == (token[1] == "p")

    runs = (list(run) for is_inside, run in itertools.groupby(range(0x110000), belongs) if is_inside)
    return "".join(f"\\U{run[0]:08x}-\\U{run[-1]:08x}" for run in runs)


def matches(text: str, regex: str) -> bool:
    """Whether the whole text matches."""
    return pattern(regex).fullmatch(text) is not None


def _find_all(text: str, regex: str) -> list[re.Match[str]]:
    # After an empty match Java moves on, where `finditer` tries the same place for a longer one.
    found, start = [], 0
    while start <= len(text) and (match := pattern(regex).search(text, start)):
        found.append(match)
        start = match.end() + (not match[0])
    return found


def split(text: str, regex: str, limit: int = 0) -> list[str]:
    """`split`, which takes a regex and, without a limit, drops empty strings from the end."""
    cuts = [match for match in _find_all(text, regex) if match.end() > 0][: limit - 1 if limit > 0 else None]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    pieces = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    while cuts and limit == 0 and pieces and not pieces[-1]:
        pieces.pop()
    return pieces


def replace_all(text: str, regex: str, replacement: str, count: int | None = None) -> str:
    """`replaceAll`, in whose replacement `$1` stands for a group."""
    result, start = [], 0
    for match in _find_all(text, regex)[:count]:
        result += [text[start : match.start()], _expand(replacement, match)]
        start = match.end()
    return "".join(result) + text[start:]


def replace_first(text: str, regex: str, replacement: str) -> str:
    """`replaceFirst`."""
    return replace_all(text, regex, replacement, 1)


def _expand(replacement: str, match: re.Match[str]) -> str:
    def fill(token: re.Match[str]) -> str:
        escaped, name, number = token.groups()
        return escaped or match[name or int(number)] or ""

    numbers = "|".join(map(str, range(max(match.re.groups, 9), -1, -1)))
    return re.sub(rf"(?s)\\(.)|\$\{{(\w+)}}|\$({numbers})", fill, replacement)


class Matcher:
    """A search through one text, which remembers its last match."""

    def __init__(self, regex: str, text: str) -> None:
        self._regex, self._text = regex, text
        self._match: re.Match[str] | None = None
        self._next = 0

    def find(self) -> bool:
        return self._next <= len(self._text) and self._keep(pattern(self._regex).search(self._text, self._next))

    def matches(self) -> bool:
        return self._keep(pattern(self._regex).fullmatch(self._text))

    def looking_at(self) -> bool:
        return self._keep(pattern(self._regex).match(self._text))

    def group(self, group: int | str = 0) -> str:
        return self._last()[group]

    def group_count(self) -> int:
        return pattern(self._regex).groups

    def start(self) -> int:
        return length(self._text[: self._last().start()])

    def end(self) -> int:
        return length(self._text[: self._last().end()])

    def replace_all(self, replacement: str) -> str:
        return replace_all(self._text, self._regex, replacement)

    def replace_first(self, replacement: str) -> str:
        return replace_first(self._text, self._regex, replacement)

    def _keep(self, match: re.Match[str] | None) -> bool:
        self._match = match
        if match:
            self._next = match.end() + (not match[0])
        return match is not None

    def _last(self) -> re.Match[str]:
        if self._match is None:
            raise RuntimeError("No match found")
        return self._match
