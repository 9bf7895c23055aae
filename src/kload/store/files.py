"""Reads that cannot hang, text in any usual encoding, writes that cannot tear, and locks."""

from __future__ import annotations

import os
import stat
import sys
import time

from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_BINARY = getattr(os, "O_BINARY", 0)
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOCTTY", 0) | _BINARY
DEFAULT_LIMIT = 16 * 1024 * 1024
_FINE_TICK = 20_000_000  # nanoseconds
_COARSE_TICK = 2_000_000_000  # where a file system counts whole seconds

_UTF8_BOM = b"\xef\xbb\xbf"
# UTF-32 goes first, since its little-endian mark begins with that of UTF-16.
_WIDE_BOMS = {
    b"\xff\xfe\0\0": "utf-32-le",
    b"\0\0\xfe\xff": "utf-32-be",
    b"\xff\xfe": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
}
_CONTROL_BYTES = b"\1\2\3\4\5\6\16\17"
_IS_BINARY = "is binary, not text"
_IS_DAMAGED = "is not text in UTF-8, UTF-16 or cp1252; save it as UTF-8"


class Unreadable(OSError):
    """The file is there, but is nothing that we can use. The message says why."""


class TooLarge(Unreadable):
    pass


class ParseFault(Record):
    """Where and why a parser gave up on a file."""

    line: int
    message: str


class DecodedFile(Record):
    text: str  # without its byte order mark
    codec: str = "utf-8"
    bom: bytes = b""

    def encode_alike(self, text: str) -> bytes:
        """Another text in this file's encoding, or in UTF-8 where that cannot spell it."""
        try:
            return self.bom + text.encode(self.codec, "surrogateescape")
        except UnicodeError:
            return text.encode("utf-8", "replace")


def stamp_of(info: os.stat_result) -> str:
    """Changes whenever the file does; empty while a second edit could still hide within one clock tick."""
    changed = info.st_ctime_ns
    tick = _COARSE_TICK if changed % 1_000_000_000 == 0 else _FINE_TICK
    if -tick < time.time_ns() - changed < tick:
        return ""
    return f"{info.st_mtime_ns}:{changed}:{info.st_size}:{info.st_ino}"


def joint_stamp(paths: Iterable[str]) -> list[int] | None:
    """One stamp for many files, cheaper than their own. None where any of those would be empty."""
    numbers: list[int] = []
    surely_settled = time.time_ns() - _COARSE_TICK
    for path in paths:
        try:
            info = os.stat(path)
        except (OSError, ValueError):
            numbers.append(0)
            continue
        if info.st_ctime_ns > surely_settled and not stamp_of(info):
            return None
        numbers += (info.st_mtime_ns, info.st_ctime_ns, info.st_size, info.st_ino)
    return numbers


def stamp(path: str) -> str:
    """As `stamp_of`, and "absent" where there is no file."""
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return "absent"


def read_stamped(path: str, limit: int = DEFAULT_LIMIT) -> tuple[bytes, str]:
    """The content, and the stamp of the very file that it came from."""
    descriptor = os.open(path, _READ)
    try:
        info = os.fstat(descriptor)
        if stat.S_ISDIR(info.st_mode):
            raise Unreadable("is a directory")
        if not stat.S_ISREG(info.st_mode):
            raise Unreadable("is not a regular file")
        chunks: list[bytes] = []
        size = 0
        while max(size, info.st_size) <= limit:  # it may grow while it is read
            chunk = os.read(descriptor, info.st_size + 4096)
            if not chunk:
                return b"".join(chunks), stamp_of(info)
            chunks.append(chunk)
            size += len(chunk)
        raise TooLarge(f"too large: {max(size, info.st_size):,} bytes, and the limit is {limit:,}")
    finally:
        os.close(descriptor)


def read_bytes(path: str, limit: int = DEFAULT_LIMIT) -> bytes:
    return read_stamped(path, limit)[0]


def read_text(path: str, limit: int = DEFAULT_LIMIT) -> str:
    return decode(read_bytes(path, limit))


def decode(data: bytes) -> str:
    return decode_file(data).text


def decode_file(data: bytes) -> DecodedFile:
    """Text as editors save it: UTF-8 or UTF-16, with or without a BOM, or cp1252. Raises Unreadable."""
    bom = bom_of(data)
    body = data[len(bom) :]
    codec = _WIDE_BOMS.get(bom, "utf-8")
    try:
        file = DecodedFile(body.decode(codec), codec, bom)
    except UnicodeError:
        if codec != "utf-8":
            raise Unreadable(_IS_DAMAGED) from None
        file = _detect(body, bom)
    if file.codec == "utf-8" and "\0" in file.text:  # ASCII in UTF-16 is valid UTF-8 too
        file = _detect(body, bom)
    if "\0" in file.text or file.text.startswith("%PDF-"):
        raise Unreadable(_IS_BINARY)
    return file


def bom_of(data: bytes) -> bytes:
    """The byte order mark that it starts with, if any."""
    for bom in (_UTF8_BOM, *_WIDE_BOMS):
        if data.startswith(bom):
            return bom
    return b""


def _detect(data: bytes, bom: bytes) -> DecodedFile:
    """For data that is not UTF-8 text, and does not say what it is."""
    import charset_normalizer  # takes longer than a whole hook call

    is_wide = b"\0" in data
    if is_wide and bom:
        raise Unreadable(_IS_BINARY)
    matches = charset_normalizer.from_bytes(
        data,
        # Left to choose among all that it knows, it takes a short cp1252 text for another code page.
        cp_isolation=["utf_16_le", "utf_16_be"] if is_wide else ["cp1252"],
        threshold=float("inf"),  # by its measure, a table or a line of code is too messy to be text
        preemptive_behaviour=False,  # a charset that the text mentions need not be its own
        enable_fallback=False,
    )
    # Nearly any bytes can be decoded in these ways, so a match must also be believable.
    for match in matches:
        try:
            text = str(match)
        except UnicodeError:  # it only samples a very large file
            continue
        believable = _is_mostly_latin(text, data) if is_wide else _may_be_cp1252(data)
        if believable:
            return DecodedFile(text, match.encoding.replace("_", "-"), bom)
    if is_wide or _has_control_bytes(data):
        raise Unreadable(_IS_BINARY)
    raise Unreadable(_IS_DAMAGED)


def _is_mostly_latin(text: str, utf16: bytes) -> bool:
    """Binary data, and UTF-16 that is read in the wrong byte order, come out as other scripts."""
    latin = len(text.encode("latin-1", "ignore").translate(None, _CONTROL_BYTES))
    return latin * 3 >= len(utf16)


def _may_be_cp1252(data: bytes) -> bool:
    """Real multi-byte characters mean damaged UTF-8, which cp1252 would turn into nonsense."""
    return not _has_control_bytes(data) and data.decode("utf-8", "ignore").isascii()


def _has_control_bytes(data: bytes) -> bool:
    return any(byte in data for byte in _CONTROL_BYTES)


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
    first_mode = 0o666
    if private or mode is not None:
        first_mode = 0o600
    descriptor = os.open(temporary, flags, first_mode)
    try:
        try:
            write_all(descriptor, data)
            if not private:
                os.fsync(descriptor)
        finally:
            os.close(descriptor)
        if mode is not None:
            os.chmod(temporary, mode)
        replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def append_line(path: str, line: str) -> None:
    """Add one line to a private log, in one write, and never onto the end of a line that was cut short."""
    make_private_dirs(os.path.dirname(path))
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | _BINARY, 0o600)
    try:
        _await_turn_to_append(descriptor)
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


def remove_empty_folders(folders: Iterable[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        try:
            os.rmdir(folder)
        except OSError:
            continue


if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    _BUSY_SECONDS = 1
    _PAST_ANY_LOG = 1 << 30  # a locked byte cannot be read

    def replace(source: str, target: str) -> None:
        """Windows refuses for as long as another process reads the target."""
        give_up = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                return os.replace(source, target)
            except PermissionError:
                if time.monotonic() > give_up:
                    raise
                time.sleep(0.005)

    def _await_turn_to_append(descriptor: int) -> None:
        """Windows appends by seeking and then writing, so two processes can write over each other."""
        os.lseek(descriptor, _PAST_ANY_LOG, os.SEEK_SET)
        give_up = time.monotonic() + _BUSY_SECONDS
        while not _try_lock(descriptor) and time.monotonic() < give_up:
            time.sleep(0.001)

else:
    import fcntl

    def replace(source: str, target: str) -> None:
        os.replace(source, target)

    def _await_turn_to_append(descriptor: int) -> None:
        """The kernel appends in one step."""

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Lock:
    """A lock that the kernel frees when its holder dies, so that none goes stale.

    Entering raises OSError where the lock cannot be made, and TimeoutError after `wait` seconds.
    """

    __slots__ = ("path", "wait", "descriptor")

    def __init__(self, path: str, wait: float) -> None:
        self.path = path
        self.wait = wait
        self.descriptor = -1

    def __enter__(self) -> Lock:
        make_private_dirs(os.path.dirname(self.path))
        self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        started = time.monotonic()
        try:
            while not _try_lock(self.descriptor):
                waited = time.monotonic() - started
                if waited >= self.wait:
                    raise TimeoutError(f"{self.path} is locked by another process")
                time.sleep(0.001 if waited < 0.2 else 0.01)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self.descriptor >= 0:
            os.close(self.descriptor)
            self.descriptor = -1
