"""Small jobs on text: showing it harmlessly, counting, helping with typos, hashing, spotting a key."""

from __future__ import annotations

import time
import zlib

from kload.store import cpython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# A line break as it stands in a file, in a markdown quotation, or escaped in a string.
_BREAK = r"(?:[\s>]|\\[rn])"
_LINE = rf"[^\n\\]{{0,300}}+{_BREAK}++"
# A key's armour with key material under it. A rule that only quotes the armour does not match.
PRIVATE_KEY_PATTERN = (
    rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:{_BREAK}*+(?:[\w-]++: {_LINE}){{0,4}}|[ \t]*+(?:\r?\n|\\n)(?:{_LINE}){{1,3}}?)"
    rf"[A-Za-z0-9+/]{{40}}(?:[A-Za-z0-9+/=]|{_BREAK})*+(?:-----END [A-Z ]{{1,40}}-----)?"
)


def one_line(text: str, limit: int = 400) -> str:
    """Printable and on one line, so that it can neither drive a terminal nor forge a row."""
    return printable(clipped(text, limit))


def printable(text: str) -> str:
    """As `one_line`, of any length."""
    if text.isprintable():
        return text
    pieces = []
    for character in text:
        if character.isprintable():
            pieces.append(character)
        else:
            pieces.append(ascii(character)[1:-1])
    return "".join(pieces)


def clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as `1 line` and `1,200 lines`. `plural` is for words that take more than an s."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """Such as `a, b and 3 more`."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        shown += f" and {len(names) - most} more"
    return shown


def tokens(size: int) -> int:
    """The estimate for `size` bytes of UTF-8."""
    return (size + 2) // 4


def composed(name: str) -> str:
    """In Unicode's form NFC. An `é` is one character or two, by the system on which a name was made."""
    if name.isascii():
        return name
    import unicodedata  # a large table, which ASCII text does not need

    return unicodedata.normalize("NFC", name)


def folded_name(name: str) -> str:
    """The same for all Unicode forms and letter cases of a name."""
    return composed(name).lower()


def near_match(word: str, candidates: Iterable[str]) -> str:
    """The candidate that `word` is probably a slip for, or nothing."""
    import difflib  # too slow for a hook call that meets no typo

    by_lower = {candidate.lower(): candidate for candidate in candidates}
    found = difflib.get_close_matches(word[:200].lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[found[0]] if found else ""


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """The end of a message about an unknown word, or nothing."""
    match = near_match(word, candidates)
    return f"; did you mean {match}?" if match else ""


def sha256(content: str | bytes) -> str:
    return cpython.sha256_hex(_as_bytes(content))


def checksum(content: str | bytes) -> str:
    """Short and fast, for telling our own things apart."""
    data = _as_bytes(content)
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def _as_bytes(content: str | bytes) -> bytes:
    if isinstance(content, str):
        return content.encode("utf-8", "replace")
    return content


def holds_private_key(text: str) -> bool:
    if "PRIVATE KEY-----" not in text and "PRIVATE KEY BLOCK-----" not in text:
        return False
    import re  # too slow for every delivery

    return re.search(PRIVATE_KEY_PATTERN, text) is not None


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
