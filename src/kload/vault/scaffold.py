"""Creating what a vault lacks. Nothing that the user wrote is replaced."""

import json
import os

from kload.store import files
from kload.store.rewriting import Lines
from kload.vault import AUTO_CHECKPOINT, Vault, session
from kload.vault.checkpoint import NEVER_COMMITTED

_QUIZ_ANSWERS = "experiments/.calibration-answers.json"
_IGNORED = (session.FILE, *NEVER_COMMITTED, _QUIZ_ANSWERS)
_IGNORE_COMMENT = "# One person's or one machine's, or derived: not for git."


def is_new(vault: Vault) -> bool:
    """Whether the folder is absent or empty, apart from a repository that was made for it."""
    return not os.path.isdir(vault.folder) or set(os.listdir(vault.folder)) <= {".git"}


def create(vault: Vault, name: str = "") -> list[str]:
    """Gives the files written. Raises OSError; for a link out of the project, before it writes any."""
    ignore_path = vault.path(".gitignore")
    # config.json first: after an interruption, a vault with other files would count as an existing one.
    templates = {vault.path("config.json"): _config(vault, name), vault.path(session.FILE): session.TEMPLATE}

    missing = {}
    for path, text in templates.items():
        if not os.path.lexists(path):
            missing[path] = text.encode()
    ignore_rules = _completed_ignore_file(ignore_path)
    if ignore_rules:
        missing[ignore_path] = ignore_rules
    for path, data in missing.items():
        files.write_atomic(path, data, private=False)
    return list(missing)


def _config(vault: Vault, name: str) -> str:
    """No date or folder name: two branches that both make the vault must write the same bytes."""
    values: dict[str, object] = {"version": 1}
    if name:
        values["name"] = name
    values["extra_dirs"] = []
    if is_new(vault):
        values[AUTO_CHECKPOINT] = False
    return json.dumps(values, indent=2) + "\n"


def _completed_ignore_file(path: str) -> bytes | None:
    """None where it has all of our rules."""
    file = Lines(path)
    known = {line.strip().lstrip("!/") for line in file.lines}
    missing = [rule for rule in _IGNORED if rule not in known]
    if not missing:
        return None
    file.append([_IGNORE_COMMENT, *missing])
    data = file.encoded()
    if b"\0" in data:  # UTF-16, which git does not read
        return "".join(file.lines).encode()
    return data
