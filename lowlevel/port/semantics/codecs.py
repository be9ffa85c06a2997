"""Encodings of text and numbers."""

from __future__ import annotations

import base64
import hashlib
import math
import re
import urllib.parse
from decimal import ROUND_HALF_EVEN, Decimal

from lowlevel.port.semantics.decimals import scale_of, set_scale
from lowlevel.port.semantics.objects import Unsupported, require


def hex_digest(algorithm: str, data: bytes | str) -> str:
    """`DigestUtils.md5Hex` and its like."""
    return hashlib.new(algorithm, data.encode("utf-8", "replace") if isinstance(data, str) else data).hexdigest()


def url_encode(text: str, charset: str) -> str:
    """`URLEncoder.encode`, which keeps `*` and escapes `~`."""
    return urllib.parse.quote_plus(require(text), "*", charset, "replace").replace("~", "%7E")


def url_decode(text: str, charset: str) -> str:
    """`URLDecoder.decode`, which refuses a stray `%`."""
    if re.search("%(?![0-9a-fA-F]{2})", text):
        raise ValueError("URLDecoder: Illegal escape pattern")
    return urllib.parse.unquote_plus(text, charset)


def base64_decode(text: str) -> bytes:
    """`Base64.Decoder.decode`, which needs no padding and skips nothing."""
    return base64.b64decode(text if "=" in text else text + "=" * (-len(text) % 4), validate=True)


class DecimalFormat:
    """For patterns such as `#,##0.00`, in English."""

    def __init__(self, pattern: str) -> None:
        found = re.fullmatch(r"(#+,(?=[#0]{3}(?:\.|$)))?#*(0*)(?:\.(0*)(#*))?", pattern)
        if found is None or not pattern or pattern.endswith("."):
            raise Unsupported(f"The number pattern {pattern} is not translated")
        self._is_grouped, self._least = bool(found[1]), len(found[3] or "")
        self._most = self._least + len(found[4] or "")
        self._whole = len(found[2]) or int("0" not in pattern and pattern.startswith("#"))

    def format(self, number: float | Decimal) -> str:
        if not math.isfinite(number):
            return "NaN" if math.isnan(number) else "-" * (number < 0) + "\u221e"
        # A double is rounded by its exact value, and shows no more digits than it needs.
        shortest = Decimal(str(number))
        digits = shortest if scale_of(shortest) <= self._most else Decimal(number)
        whole, _, fraction = f"{abs(set_scale(digits, self._most, ROUND_HALF_EVEN)):f}".partition(".")
        whole, fraction = whole.lstrip("0").zfill(self._whole), fraction.rstrip("0").ljust(self._least, "0")
        whole = re.sub(r"\B(?=(\d{3})+$)", ",", whole) if self._is_grouped else whole
        return "-" * (math.copysign(1, number) < 0) + (whole + "." * bool(fraction) + fraction or "0")
