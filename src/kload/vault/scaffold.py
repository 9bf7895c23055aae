"""Creating what a vault lacks, and installing its skills. Nothing that the user wrote is replaced."""

import json
import os
import re
from dataclasses import dataclass, field
from importlib import resources

from kload.project.trust import CURE, never_sent
from kload.store import files
from kload.store.digest import sha256
from kload.store.places import is_inside
from kload.store.rewriting import Lines
from kload.vault import session
from kload.vault.checkpoint import NEVER_COMMITTED
from kload.vault.location import AUTO_CHECKPOINT, Refused, Vault

_QUIZ_ANSWERS = "experiments/.calibration-answers.json"
_IGNORED = (session.FILE, *NEVER_COMMITTED, _QUIZ_ANSWERS)
_IGNORE_COMMENT = "# One person's or one machine's, or derived: not for git."
_SEAL_WORDS = "`kload vault init` updates this file until you edit it"
_SEAL = re.compile(rf"\n<!-- kload skill 1 (\w+): {_SEAL_WORDS} -->\n\Z")


@dataclass
class Changes:
    written: list[str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)  # those written now
    kept: list[str] = field(default_factory=list)  # skills that the user has edited


def shipped_skills() -> dict[str, str]:
    folders = sorted((resources.files("kload") / "assets" / "skills").iterdir(), key=lambda f: f.name)
    return {f.name: (f / "SKILL.md").read_text(encoding="utf-8") for f in folders if f.is_dir()}


def is_new(vault: Vault) -> bool:
    """Whether the folder is absent or empty, apart from a repository that was made for it."""
    return not os.path.isdir(vault.folder) or set(os.listdir(vault.folder)) <= {".git"}


def create(vault: Vault, name: str = "") -> Changes:
    """Raises OSError, and before writing anything where a link leads out of the project."""
    changes = Changes()
    # No date or folder name: two branches that both make the vault must write the same bytes.
    values = {"version": 1, **({"name": name} if name else {}), "extra_dirs": []}
    if is_new(vault):
        values[AUTO_CHECKPOINT] = False
    config = json.dumps(values, indent=2) + "\n"
    ignore = vault.path(".gitignore")
    fresh = {vault.path("config.json"): config, vault.path(session.FILE): session.TEMPLATE}
    skills = {_skill_path(vault, skill): text for skill, text in shipped_skills().items()}
    pending = {path: text.encode() for path, text in fresh.items() if not os.path.lexists(path)}
    # config.json first: after an interruption, a vault with other files would count as an existing one.
    for path, data in (pending | _ignore_rules(ignore)).items():
        files.write_atomic(path, data, private=False)
        changes.written.append(path)
    for path, text in skills.items():
        present = files.read_text(path).replace("\r\n", "\n") if os.path.exists(path) else None
        if present is not None and not _is_untouched(present):
            changes.kept.append(path)
        elif present != _sealed(text):
            files.write_atomic(path, _sealed(text).encode(), private=False)
            changes.skills.append(path)
    return changes


def _skill_path(vault: Vault, skill: str) -> str:
    path = os.path.join(vault.project.root, ".claude", "skills", skill, "SKILL.md")
    real = os.path.realpath(path)
    # Stricter than for reading: a stranger's link may not make us write in the user's own skill folders.
    if not (is_inside(real, vault.project.root) or vault.project.trust.allows(real)):
        raise Refused(f"{vault.project.shown(path)} leads outside this project; {CURE}")
    if refusal := never_sent(real):
        raise Refused(f"{vault.project.shown(path)}: {refusal}")
    return path


def _ignore_rules(path: str) -> dict[str, bytes]:
    file = Lines(path)
    known = {line.strip().lstrip("!/") for line in file.lines}
    missing = [rule for rule in _IGNORED if rule not in known]
    if not missing:
        return {}
    file.append([_IGNORE_COMMENT, *missing])
    data = file.encoded()
    return {path: "".join(file.lines).encode() if b"\0" in data else data}  # git reads no UTF-16


def _sealed(text: str) -> str:
    return f"{text}\n<!-- kload skill 1 {sha256(text)[:12]}: {_SEAL_WORDS} -->\n"


def _is_untouched(text: str) -> bool:
    seal = _SEAL.search(text)
    return seal is not None and sha256(text[: seal.start()])[:12] == seal[1]
