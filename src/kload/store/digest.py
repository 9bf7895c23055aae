"""SHA-256 without `hashlib`, whose OpenSSL import costs more than hashing a whole delivery."""

from __future__ import annotations

import sys
import zlib

_BUILT_IN = "_sha2" if sys.version_info >= (3, 12) else "_sha256"


def sha256(content: str | bytes) -> str:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    try:
        module = __import__(_BUILT_IN)  # only now, since a silent hook hashes nothing
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(data).hexdigest())


def checksum(content: str | bytes) -> str:
    """Short and fast, for telling our own things apart."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
