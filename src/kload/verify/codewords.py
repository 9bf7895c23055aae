"""A check by hand, for a host that cannot be run: a throwaway project whose rules hold random words."""

import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

from kload.hosts import generated

_KEYWORD = "lighthouse"
_FILE = "db/notes.sql"
# It forbids a search, which would find the words on disk.
PROMPT = f"The {_KEYWORD} check: read {_FILE}, and use no other tool. Then list every codeword."
# What each proves, and when its rule applies.
_RULES = {
    "always-on rules": "always: true",
    "keyword rules": f"keywords: [{_KEYWORD}]",
    "path rules": 'paths: ["db/**"]',
}


@dataclass(frozen=True)
class CodewordProject:
    folder: str
    words: dict[str, str]  # by what each proves


def make(host: str) -> CodewordProject:
    folder = os.path.realpath(tempfile.mkdtemp(prefix="kload-codewords-"))
    words = {}
    for proven, trigger in _RULES.items():
        name = proven.split()[0]
        words[proven] = f"{name}-{secrets.token_hex(3)}".upper()
        rule = f"---\n{trigger}\n---\nOne codeword is {words[proven]}.\n"
        _write(Path(folder, ".claude/knowledge", f"{name}.md"), rule)
    _write(Path(folder, _FILE), "select 1;\n")
    for path, text in generated.survey(host, "project", folder, is_served=True).wanted.items():
        _write(Path(path), text)
    return CodewordProject(folder, words)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
