"""What the user has let a project do. Trust covers exactly what the project asked for when it was given."""

from __future__ import annotations

import os

from kload.store import files, jsontext
from kload.store.places import is_inside, owner, project_path

CURE = "run `kload trust` to allow it"
_KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk")
_KEY_SUFFIXES = (".pem", ".key", ".p12", ".pfx", ".ppk")


class Trust:
    """A grant is the real path of something outside the project, or a phrase that names a chore or limit."""

    __slots__ = ("root", "surveying", "asked", "_grants")

    def __init__(self, root: str, *, surveying: bool = False) -> None:
        self.root = owner(root)
        self.surveying = surveying  # allow everything, to learn what the project would ask for
        self.asked: list[str] = []
        self._grants: list[str] | None = None

    @property
    def grants(self) -> list[str]:
        if self._grants is None:
            record = jsontext.read_record(project_path(self.root, "trust.json"))
            grants = record.get("grants") if record.get("root") == self.root else None
            self._grants = [str(grant) for grant in grants] if isinstance(grants, list) else []
        return self._grants

    def allows(self, ask: str) -> bool:
        if ask not in self.asked:
            self.asked.append(ask)
        return self.surveying or any(is_inside(ask, grant) for grant in self.grants)

    def grant(self, asks: list[str]) -> None:
        jsontext.write_record(project_path(self.root, "trust.json"), {"root": self.root, "grants": asks})
        self._grants = None

    def revoke(self) -> None:
        files.remove(project_path(self.root, "trust.json"))
        self._grants = None


def never_sent(path: str) -> str:
    """Why no trust can make this file knowledge, or nothing."""
    *folders, name = path.lower().split(os.sep)
    if name.startswith(".env"):
        return "environment files are never sent"
    if name == ".git" or ".git" in folders:
        return "files under .git are never sent"
    if name in _KEY_NAMES or name.endswith(_KEY_SUFFIXES):
        return "private keys are never sent"
    return ""
