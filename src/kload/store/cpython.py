"""Every private CPython name that kload uses. Importing their public wrappers slows the hook by a third.

Any Python may drop or change a private name, so each use takes the public way where the private one fails.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

_SAMPLE_VALUE = {"a": [1, 2.5, None, True, "é\n"]}
_SAMPLE_JSON = '{"a":[1,2.5,null,true,"\\u00e9\\n"]}'


class _ScannerOptions:
    """The attributes that the C scanner reads from a `json.JSONDecoder`."""

    strict = False
    array_hook = None
    object_hook = None
    object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = float


def _json_scanner() -> Callable[[str], tuple[Any, int]]:
    """Gives the value at the start of a text, and where it ends. Malformed text may raise any Exception."""
    try:
        import _json

        scanner = _json.make_scanner(_ScannerOptions)  # type: ignore[arg-type]
        if scanner(_SAMPLE_JSON, 0) == (_SAMPLE_VALUE, len(_SAMPLE_JSON)):
            return lambda text: scanner(text, 0)
    except Exception:
        pass
    import json

    return json.JSONDecoder(strict=False).raw_decode


def _json_encoder() -> Callable[[object], str]:
    """Gives compact ASCII, with `str` of whatever JSON has no type for."""
    try:
        import _json

        quote = _json.encode_basestring_ascii
        encoder = _json.make_encoder(None, str, quote, None, ":", ",", False, False, True)
        if "".join(encoder(_SAMPLE_VALUE, 0)) == _SAMPLE_JSON:
            return lambda value: "".join(encoder(value, 0))
    except Exception:
        pass
    import json

    return json.JSONEncoder(separators=(",", ":"), default=str, check_circular=False).encode


scan_json = _json_scanner()
encode_json = _json_encoder()


def sha256_hex(data: bytes) -> str:
    try:
        built_in = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")
        return str(built_in.sha256(data).hexdigest())
    except Exception:
        import hashlib

        return hashlib.sha256(data).hexdigest()


def sqlite() -> ModuleType:
    """The `connect` and the errors of `sqlite3`, without the `datetime` that it imports for its adapters."""
    try:
        import _sqlite3

        if callable(_sqlite3.connect) and issubclass(_sqlite3.OperationalError, _sqlite3.DatabaseError):
            return _sqlite3
    except Exception:
        pass
    import sqlite3

    return sqlite3


def start_daemon_thread(work: Callable[[], None]) -> None:
    try:
        import _thread

        _thread.start_new_thread(work, ())
    except Exception:
        import threading

        threading.Thread(target=work, daemon=True).start()


if sys.platform == "win32":

    def main_thread_interrupter(handler: Callable[..., None]) -> Callable[[], None]:
        """Gives a function by which another thread has `handler` called in the main one."""
        try:
            signal = __import__("_signal")
            signal.signal(signal.SIGINT, handler)
        except Exception:
            signal = __import__("signal")
            signal.signal(signal.SIGINT, handler)
        return lambda: signal.raise_signal(signal.SIGINT)

else:

    def set_alarm(seconds: float, handler: Callable[..., None]) -> None:
        """Call `handler` in the main thread after `seconds`, in place of any earlier alarm."""

        def set_with(module_name: str) -> None:
            signal = __import__(module_name)
            signal.signal(signal.SIGALRM, handler)
            signal.setitimer(signal.ITIMER_REAL, seconds)

        try:
            set_with("_signal")
        except Exception:
            set_with("signal")
