"""Files that the release wrote, in a form that can be put back on another machine at another time.

What depends on either becomes a `<placeholder>`. The arithmetic here is the release's, and must not follow
later builds.
"""

import json
import os
import re
import subprocess
import time
import zlib
from functools import cache

STATE = "~/.local/state/kload/"
GUARDED_FILE = "db/001.sql"  # a write guard remembers the call by checksums of this file's absolute path
_AGE = re.compile(r"<([\d.]+) s ago>")
_LONGEST_RECORDING_SECONDS = 600
_DESCRIBE_PYTHON = """
import importlib.util, json, os, site, sys
folders = [os.path.dirname(os.path.dirname(importlib.util.find_spec(n).origin)) for n in ("kload", "yaml")]
folders += filter(os.path.isdir, site.getsitepackages())
print(json.dumps([ascii(list(dict.fromkeys(folders))), str(sys.version_info[:2])]))
"""


def capture(build, names):
    """Equal files share one entry, which YAML then writes once."""
    placeholders = _placeholders(build)
    snapshot, shared = {}, {}
    for name in names:
        entry = json.dumps(_entry(name, build.path(name)))
        for placeholder, value in placeholders.items():
            name, entry = name.replace(value, placeholder), entry.replace(value, placeholder)
        snapshot[name] = shared.setdefault(entry, json.loads(entry))
    return snapshot


def restore(build, snapshot):
    """The project's own files come first, since stored state holds their stamps."""
    text = json.dumps(snapshot)
    for placeholder, value in _placeholders(build).items():
        text = text.replace(placeholder, value)
    for name, entry in _with_times(json.loads(text), time.time()).items():
        path = build.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if "link" in entry:
            path.symlink_to(entry["link"])
        else:
            path.write_bytes(_content(entry).encode())
            if entry.get("executable"):
                path.chmod(0o755)
            if "modified" in entry:
                os.utime(path, (entry["modified"], entry["modified"]))


def _placeholders(build):
    """A value comes before those that it contains."""
    project = str(build.project)
    guarded = str(build.project / GUARDED_FILE)
    import_folders, python_version = _describe_python(build.bin)
    placeholders = {
        "<import folders>": import_folders,
        "<python version>": python_version,
        "<home by way of bin>": os.path.join(build.bin, os.path.relpath(build.home, build.bin)),
        "<bin>": str(build.bin),
        "<project>": project,
        "<home>": str(build.home),
        "<project key>": re.sub(r"[^\w-]", "_", project[-40:], flags=re.ASCII) + "-" + _checksum(project),
        "<guarded call>": _checksum(guarded) + _checksum(repr({"file_path": guarded})),
        "<today>.jsonl": time.strftime("%Y-%m-%d.jsonl", time.gmtime()),
    }
    for name, path in build.files().items():
        info = path.lstat()
        stamp = f"{info.st_mtime_ns}:{info.st_ctime_ns}:{info.st_size}:{info.st_ino}"
        placeholders[f"<stamp of {name}>"] = stamp
    return placeholders


@cache
def _describe_python(bin_dir):
    return json.loads(subprocess.check_output([bin_dir / "python", "-P", "-c", _DESCRIBE_PYTHON]))


def _checksum(text):
    return f"{zlib.crc32(text.encode()):08x}{zlib.adler32(text.encode()):08x}"


def _entry(name, path):
    if path.is_symlink():
        return {"link": os.readlink(path)}
    text = path.read_bytes().decode()
    entry = {"text": text}
    if name.startswith(STATE) and text:
        lines = [json.loads(line) for line in text.splitlines()]
        if name.endswith(".jsonl"):
            entry = {"json lines": lines}
        elif "checksum" in lines[0]:
            entry = {"json after a checksum": lines[1]}
        else:
            entry = {"json": lines[0]}
    assert _content(entry) == text, f"{name} would not come back byte for byte"
    if os.access(path, os.X_OK):
        entry["executable"] = True
    if path.name.startswith("fired-"):  # its time tells which host ran last
        entry["modified"] = path.stat().st_mtime
    return _with_ages(entry, time.time())


def _content(entry):
    if "json" in entry:
        return _compact(entry["json"])
    if "json lines" in entry:
        return "".join(_compact(line) + "\n" for line in entry["json lines"])
    if "json after a checksum" in entry:
        body = _compact(entry["json after a checksum"])
        return _compact({"version": 1, "checksum": _checksum(body)}) + "\n" + body
    return entry["text"]


def _compact(data):
    return json.dumps(data, separators=(",", ":"))


def _with_ages(data, now):
    def age(value):
        is_time = isinstance(value, float) and 0 <= now - value < _LONGEST_RECORDING_SECONDS
        return f"<{now - value:.2f} s ago>" if is_time else value

    return _map_values(age, data)


def _with_times(data, now):
    def moment(value):
        age = _AGE.fullmatch(value) if isinstance(value, str) else None
        return now - float(age[1]) if age else value

    return _map_values(moment, data)


def _map_values(change, data):
    if isinstance(data, dict):
        return {key: _map_values(change, value) for key, value in data.items()}
    if isinstance(data, list):
        return [_map_values(change, value) for value in data]
    return change(data)
