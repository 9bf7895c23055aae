"""The instruction files that Codex loads by itself: all at a thread's start, and none for a tool call."""

from __future__ import annotations

import os

from kload.hosts import loading
from kload.hosts.codex import settings, transcript
from kload.project import folders, once_per_project
from kload.rules.native import LoadedFile
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Situation
    from kload.project import Project

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_BUDGET, _FALLBACKS = "project_doc_max_bytes", "project_doc_fallback_filenames"
_SYSTEM_PROMPT, _INLINE = "model_instructions_file", "developer_instructions"
_DEFAULT_BUDGET = 32 * 1024


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    config, cwd = _settings(project, situation), project.first_chain[0]
    users = loading.of_files(folders.expand_own("{codex}/" + name, cwd) for name in _NAMES)
    found = users[:1] + ([] if config.is_distrusted else _of_project(config))
    for layer in reversed(config.layers):
        named = layer.values.get(_SYSTEM_PROMPT)
        if isinstance(named, str):
            found += loading.of_files([folders.expand(named, os.path.dirname(layer.file) or cwd)])
            break
    inline = config.value(_INLINE)
    if isinstance(inline, str) and not situation.is_subagent:  # an agent's own take their place
        found.append(LoadedFile(_INLINE, inline))
    return found


def evidence(touched: str, situation: Situation, project: Project) -> list[str] | None:
    rollout = situation.call.transcript if situation.call else ""
    return transcript.instructions(rollout) if rollout else None


def switched_off(situation: Situation, project: Project) -> str:
    config = _settings(project, situation)
    if config.is_distrusted:
        return 'trust_level = "untrusted"'
    return f"{_BUDGET} = 0" if _budget(config) == 0 else ""


@once_per_project
def _settings(project: Project, situation: Situation) -> settings.Settings:
    keys = (_BUDGET, _FALLBACKS, _SYSTEM_PROMPT, _INLINE)
    arguments = loading.command_line("codex", situation)
    return settings.read(project.first_chain[0], keys, arguments, is_trusted=situation.is_trusted)


def _budget(config: settings.Settings) -> int:
    budget = config.value(_BUDGET)
    return budget if type(budget) is int and budget >= 0 else _DEFAULT_BUDGET


def _of_project(config: settings.Settings) -> list[LoadedFile]:
    """One file of each folder. They share a budget, which is spent from the root down."""
    names, fallbacks = list(_NAMES), config.value(_FALLBACKS)
    if isinstance(fallbacks, list):
        names += [name for name in fallbacks if isinstance(name, str) and not os.path.dirname(name)]
    found, left = [], _budget(config)
    for folder in config.folders:
        path = next(filter(os.path.isfile, (os.path.join(folder, name) for name in names)), "")
        try:
            data = files.read_bytes(path)
        except OSError:
            continue
        text = data[:left].decode("utf-8-sig", "replace")
        if text.strip():
            found.append(LoadedFile(path, text, is_cut=len(data) > left))
            left = max(0, left - len(data))
    return found
