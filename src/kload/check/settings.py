"""Settings that name a file or folder that is not there. Delivery passes over those in silence."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from kload.check.repository import Repository
from kload.model import Problem
from kload.project import folders, names
from kload.project.config import KEYS, Layer
from kload.rules import inventory, native
from kload.store import is_inside, jsontext
from kload.store.text import near_match

_FOLDER_KEYS = ("knowledgeDirs", "agentDirs", "skillDirs")


def problems(repository: Repository) -> Iterator[Problem]:
    layers = {}
    for view in repository.views:
        layers.update({layer.file: layer for layer in view.config.shared_layers if layer.folder})
    for layer in layers.values():
        for key, entry, fault in _faults(layer, repository):
            if fault:
                yield _problem(layer.file, layer.text, key, entry, fault)
    vault = repository.vault
    if vault:
        for entry, path in vault.extra_dirs().items():
            fault = _of_folder(path, repository)
            if fault:
                text = native.text_of(vault.config_path, repository.project, asker=vault.config_path)
                yield _problem(vault.config_path, text, "extra_dirs", entry, fault)


def _problem(file: str, text: str, key: str, entry: str, fault: str) -> Problem:
    as_written = json.dumps(entry, ensure_ascii=False)[1:-1]
    return Problem(file, jsontext.line_of(text, key, as_written), "missing-path", f"{key}: {entry} {fault}")


def _faults(layer: Layer, repository: Repository) -> Iterator[tuple[str, str, str]]:
    """Each key and entry that names a path, and what is wrong with it, if anything."""
    for key in _FOLDER_KEYS:
        # A list replaces the usual folders, so people repeat those whether or not they exist.
        usual = [folders.expand(template, layer.folder) for template in KEYS[key].default]
        for entry in layer.values.get(key, ()):
            path = folders.expand(entry, layer.folder)
            if path not in usual and not folders.in_user_folder(path):
                yield key, entry, _of_folder(path, repository)
    for entry in layer.values.get("exclude", ()):
        yield "exclude", entry, _of_exclusion(entry, repository)
    source = layer.values.get("installFrom", "")
    if source.startswith("./"):
        path = repository.path(source.partition("[")[0])  # less pip's extras
        yield "installFrom", source, _of_path(path, repository)


def _of_folder(path: str, repository: Repository) -> str:
    if os.path.isfile(path):
        return "is a file, not a folder"
    return _of_path(path, repository)


def _of_path(path: str, repository: Repository) -> str:
    if any(map(os.path.exists, repository.project.with_stand_in(path))):
        return ""
    if not is_inside(path, repository.root):
        return "does not exist"
    name = repository.project.shown(path)
    if repository.gitignore.covers_folder(name):
        return ""  # it may be built or installed
    parent, _, last = name.rpartition("/")
    above = f"{parent}/" if parent else ""
    beside = {
        each.removeprefix(above).partition("/")[0] for each in repository.files if each.startswith(above)
    }
    meant = near_match(last, sorted(beside))
    return f"does not exist; did you mean {above}{meant}?" if meant else "does not exist"


def _of_exclusion(entry: str, repository: Repository) -> str:
    """A bare name or a glob may be meant for a teammate's own rule, so only a path is judged."""
    name = names.normal(entry).rstrip("/")
    if "/" not in name or not set(name).isdisjoint("*?[{") or name.startswith(("~", "/", "..")):
        return ""
    for rule in inventory.every(repository.project, every_source=True):
        if name in names.of_file(rule.name, rule.path, repository.root):
            return ""
    for file in repository.files:
        if name in names.spellings(file) or names.normal(file).startswith(f"{name}/"):
            return ""
    return _of_path(repository.path(entry.replace("\\", "/")), repository)
