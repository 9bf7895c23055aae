"""SQLite for the hook, without the imports that would cost more than its queries.

The `sqlite3` wrapper loads `datetime`, and its C module loads `functools` and so `collections`, only to cache
statements. For the length of its import, that module is handed the C cache that `functools` itself wraps.
"""

from __future__ import annotations

import sys

__all__ = ["DatabaseError", "OperationalError", "connect"]

_lent = None
if "functools" not in sys.modules:
    _cache = __import__("_functools")._lru_cache_wrapper
    _lent = sys.modules["functools"] = type(sys)("functools")
    _lent.__dict__["lru_cache"] = lambda size: lambda function: _cache(function, size, False, tuple)
try:
    from _sqlite3 import DatabaseError, OperationalError, connect
finally:
    if _lent:
        del sys.modules["functools"]
