"""Creating what a vault lacks, and installing its skills. Nothing that the user wrote is replaced."""

import json
import os
import re
from dataclasses import dataclass
from importlib import resources

from kload.project import CURE, never_sent
from kload.store import files, is_inside
from kload.store.rewriting import Lines
from kload.store.text import sha256
from kload.vault import AUTO_CHECKPOINT, PathRefused, Vault, session
from kload.vault.checkpoint import NEVER_COMMITTED

_QUIZ_ANSWERS = "experiments/.calibration-answers.json"
_IGNORED = (session.FILE, *NEVER_COMMITTED, _QUIZ_ANSWERS)
_IGNORE_COMMENT = "# One person's or one machine's, or derived: not for git."
_FOOTER_WORDS = "`kload vault init` updates this file until you edit it"
_FOOTER = re.compile(rf"\n<!-- kload skill 1 (\w+): {_FOOTER_WORDS} -->\n\Z")


@dataclass(frozen=True)
class ScaffoldResult:
    written: list[str]
    skills: list[str]  # those written now
    kept: list[str]  # skills that the user has edited


def shipped_skills() -> dict[str, str]:
    assets = resources.files("kload") / "assets" / "skills"
    skills = {}
    for folder in sorted(assets.iterdir(), key=lambda folder: folder.name):
        if folder.is_dir():
            skills[folder.name] = (folder / "SKILL.md").read_text(encoding="utf-8")
    return skills


def is_new(vault: Vault) -> bool:
    """Whether the folder is absent or empty, apart from a repository that was made for it."""
    return not os.path.isdir(vault.folder) or set(os.listdir(vault.folder)) <= {".git"}


def create(vault: Vault, name: str = "") -> ScaffoldResult:
    """Raises OSError, and before writing anything where a link leads out of the project."""
    ignore_path = vault.path(".gitignore")
    # config.json first: after an interruption, a vault with other files would count as an existing one.
    templates = {vault.path("config.json"): _config(vault, name), vault.path(session.FILE): session.TEMPLATE}
    skills = {_skill_path(vault, skill): text for skill, text in shipped_skills().items()}

    missing = {}
    for path, text in templates.items():
        if not os.path.lexists(path):
            missing[path] = text.encode()
    ignore_rules = _completed_ignore_file(ignore_path)
    if ignore_rules:
        missing[ignore_path] = ignore_rules
    for path, data in missing.items():
        files.write_atomic(path, data, private=False)

    installed = []
    kept = []
    for path, text in skills.items():
        present = None
        if os.path.exists(path):
            present = files.read_text(path).replace("\r\n", "\n")
        if present is not None and not _is_untouched(present):
            kept.append(path)
        elif present != _with_footer(text):
            files.write_atomic(path, _with_footer(text).encode(), private=False)
            installed.append(path)
    return ScaffoldResult(list(missing), installed, kept)


def _config(vault: Vault, name: str) -> str:
    """No date or folder name: two branches that both make the vault must write the same bytes."""
    values: dict[str, object] = {"version": 1}
    if name:
        values["name"] = name
    values["extra_dirs"] = []
    if is_new(vault):
        values[AUTO_CHECKPOINT] = False
    return json.dumps(values, indent=2) + "\n"


def _skill_path(vault: Vault, skill: str) -> str:
    path = os.path.join(vault.project.root, ".claude", "skills", skill, "SKILL.md")
    real = os.path.realpath(path)
    # Stricter than for reading: a stranger's link may not make us write in the user's own skill folders.
    if not (is_inside(real, vault.project.root) or vault.project.trust.allows(real)):
        raise PathRefused(f"{vault.project.shown(path)} leads outside this project; {CURE}")
    refusal = never_sent(real)
    if refusal:
        raise PathRefused(f"{vault.project.shown(path)}: {refusal}")
    return path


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


def _with_footer(text: str) -> str:
    """The footer holds a hash of the text, which later shows whether the user has edited it."""
    return f"{text}\n<!-- kload skill 1 {sha256(text)[:12]}: {_FOOTER_WORDS} -->\n"


def _is_untouched(text: str) -> bool:
    footer = _FOOTER.search(text)
    return footer is not None and sha256(text[: footer.start()])[:12] == footer[1]
