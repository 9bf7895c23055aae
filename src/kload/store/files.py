"""Reads that cannot hang and writes that cannot tear."""

from __future__ import annotations

import os
import stat
import time

_BINARY = getattr(os, "O_BINARY", 0)
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOCTTY", 0) | _BINARY
DEFAULT_LIMIT = 16 * 1024 * 1024


class Unreadable(OSError):
    """The file is there, but is nothing that we can use. The message says why."""


class TooLarge(Unreadable):
    pass


def stamp_of(info: os.stat_result) -> str:
    """Changes whenever the file does; empty while a second edit could still hide within one clock tick."""
    changed = info.st_ctime_ns
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    if -tick < time.time_ns() - changed < tick:
        return ""
    return f"{info.st_mtime_ns}:{changed}:{info.st_size}:{info.st_ino}"


def stamp(path: str) -> str:
    """As `stamp_of`, and "absent" where there is no file."""
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return "absent"


def read_stamped(path: str, limit: int = DEFAULT_LIMIT) -> tuple[bytes, str]:
    descriptor = os.open(path, _READ)
    try:
        info = os.fstat(descriptor)
        if stat.S_ISDIR(info.st_mode):
            raise Unreadable("is a directory")
        if not stat.S_ISREG(info.st_mode):
            raise Unreadable("is not a regular file")
        chunks: list[bytes] = []
        size = 0
        while info.st_size <= limit >= size and (chunk := os.read(descriptor, info.st_size + 4096)):
            chunks.append(chunk)
            size += len(chunk)
        if max(size, info.st_size) > limit:
            raise TooLarge(f"too large: {max(size, info.st_size):,} bytes, and the limit is {limit:,}")
        return b"".join(chunks), stamp_of(info)
    finally:
        os.close(descriptor)


def decode(data: bytes) -> str:
    """Text as editors save it: UTF-8 or UTF-16, with or without a BOM, or cp1252."""
    try:
        if data.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
            text = data.decode("utf-32")
        elif data.startswith((b"\xff\xfe", b"\xfe\xff")):
            text = data.decode("utf-16")
        elif b"\0" in data:
            text = data.decode(_utf16_order(data))
        else:
            text = _decode_single_bytes(data.removeprefix(b"\xef\xbb\xbf"))
    except UnicodeError:
        raise Unreadable("is not text in UTF-8, UTF-16 or cp1252; save it as UTF-8") from None
    if "\0" in text or text.startswith("%PDF-"):
        raise Unreadable("is binary, not text")
    return text


def _utf16_order(data: bytes) -> str:
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) * 3 < len(data) or min(even, odd) * 20 > len(data):
        raise Unreadable("is binary, not text")
    return "utf-16-le" if odd > even else "utf-16-be"


def _decode_single_bytes(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeError:
        if any(byte in data for byte in b"\1\2\3\4\5\6\16\17"):
            raise Unreadable("is binary, not text") from None
        # Real multi-byte characters mean damaged UTF-8, which cp1252 would turn into nonsense.
        if not data.decode("utf-8", "ignore").isascii():
            raise
        return data.decode("cp1252")


def read_text(path: str, limit: int = DEFAULT_LIMIT) -> str:
    return decode(read_stamped(path, limit)[0])


def cause(error: Exception) -> str:
    """Why a file operation failed, in a few words."""
    return (getattr(error, "strerror", None) or "").lower() or str(error)


def make_private_dirs(folder: str) -> None:
    if not os.path.isdir(folder):
        parent = os.path.dirname(folder)
        if parent and parent != folder:
            make_private_dirs(parent)
        try:
            os.mkdir(folder, 0o700)
        except FileExistsError:
            pass


def write_atomic(path: str, data: bytes, *, private: bool = True, mode: int | None = None) -> None:
    """Replace a file whole or not at all.

    A private file is our own state. Any other is the user's: it keeps its symlink and mode, and is synced.
    """
    if private:
        make_private_dirs(os.path.dirname(path))
    else:
        path = os.path.realpath(path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if mode is None and os.path.exists(path):
            mode = stat.S_IMODE(os.stat(path).st_mode)
    temporary = os.path.join(os.path.dirname(path), f".kload-{os.urandom(6).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
    descriptor = os.open(temporary, flags, 0o600 if private or mode is not None else 0o666)
    try:
        try:
            write_all(descriptor, data)
            if not private:
                os.fsync(descriptor)
        finally:
            os.close(descriptor)
        if mode is not None:
            os.chmod(temporary, mode)
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def append_line(path: str, line: str) -> None:
    """Add one line to a private log, in one write, and never onto the stump of an interrupted one."""
    make_private_dirs(os.path.dirname(path))
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | _BINARY, 0o600)
    try:
        if os.fstat(descriptor).st_size:
            os.lseek(descriptor, -1, os.SEEK_END)
            if os.read(descriptor, 1) != b"\n":
                line = "\n" + line
        write_all(descriptor, (line + "\n").encode("utf-8", "replace"))
    finally:
        os.close(descriptor)


def set_marker(path: str, present: bool) -> None:
    """An empty file whose existence a shell can test."""
    if not present:
        remove(path)
    elif not os.path.exists(path):
        make_private_dirs(os.path.dirname(path))
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass
