"""Hashes of text or bytes."""

from __future__ import annotations

import zlib

from kload.store import cpython


def sha256(content: str | bytes) -> str:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return cpython.sha256_hex(data)


def checksum(content: str | bytes) -> str:
    """Short and fast, for telling our own things apart."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
