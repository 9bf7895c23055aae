"""JSON through CPython's C accelerator, since importing `json` costs half an interpreter start."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = None
    object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = float


_scan = _json.make_scanner(_Options)  # type: ignore[arg-type]
_quote = _json.encode_basestring_ascii


def loads(text: str) -> Any:
    """Raises ValueError, with `lineno` and `msg` where the text is malformed."""
    trimmed = text.strip()
    try:
        value, end = _scan(trimmed, 0)
        if end == len(trimmed):
            return value
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except Exception:
        pass  # the scanner can only word its errors once `json` is loaded
    import json

    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def dumps(value: object) -> str:
    """Compact and ASCII-only, so no locale can spoil it."""
    encode = _json.make_encoder(None, str, _quote, None, ":", ",", False, False, True)
    return "".join(encode(value, 0))
