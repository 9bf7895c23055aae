"""Whether the user has let Codex run our hooks, by Codex's own configuration. We never write to it."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from kload.hosts import hostfiles, recognition
from kload.hosts.payload import mapping
from kload.hosts.wiring import Scope, TrustState
from kload.project import Project, folders

APPROVE = 'run codex and choose "Trust all and continue" (or type /hooks); until then it skips them silently'
_CONFIG = "{codex}/config.toml"


def state(project: Project, scope: Scope, hooks_file: str) -> TrustState:
    config = hostfiles.read(_CONFIG, project.root)
    if mapping(config, "features").get("hooks") is False:
        return TrustState(False, "run codex features enable hooks")
    approvals = mapping(mapping(config, "hooks"), "state")
    if scope == "plugin":  # its approval also covers files that only Codex can list
        known = any(key.startswith("kload@") for key in approvals)
        return TrustState(None if known else False, APPROVE)
    projects = mapping(config, "projects")
    trusted = [path for path in projects if mapping(projects, path).get("trust_level") == "trusted"]
    if scope == "project" and not hostfiles.covers(trusted, project.root):
        return TrustState(False, f"trust this folder when Codex asks, then {APPROVE}")
    path = folders.expand(hooks_file, project.root)
    matches = []
    for position, digest in _ours(hostfiles.read(hooks_file, project.root)):
        approval = mapping(approvals, f"{path}:{position}")
        approval = approval or mapping(approvals, f"{os.path.realpath(path)}:{position}")
        if not approval.get("trusted_hash") or approval.get("enabled") is False:
            return TrustState(False, APPROVE)
        matches.append(approval["trusted_hash"] == digest)
    if all(matches):
        return TrustState(True)
    # Where none matches, this Codex may hash in another way. Where some do, the others have changed or moved.
    return TrustState(False if any(matches) else None, APPROVE)


def _ours(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The position of each of our entries as Codex names it, and the hash that approves it."""
    for event, groups in mapping(document, "hooks").items():
        label = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for group_index, group in _objects(groups):
            for index, entry in _objects(group.get("hooks")):
                if recognition.is_ours(entry):
                    yield f"{label}:{group_index}:{index}", _digest(label, group, entry)


def _objects(items: Any) -> list[tuple[int, dict[str, Any]]]:
    return [
        (n, item) for n, item in enumerate(items if isinstance(items, list) else ()) if isinstance(item, dict)
    ]


def _digest(label: str, group: dict[str, Any], entry: dict[str, Any]) -> str:
    handler = {"async": False} | entry
    windows = handler.pop("commandWindows", None)
    if windows and os.name == "nt":
        handler["command"] = windows
    identity = group | {"event_name": label, "hooks": [handler]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()
