"""Finding the project, and the hosts' own folders."""

from __future__ import annotations

import os

from kload.store.places import home, is_inside

_PROJECT_MARKS = (
    ".claude",
    ".knowledge",
    ".opencode",
    ".codex",
    ".cursor",
    ".github",
    "knowledge.yaml",
    "preload-skills.json",
)
_CONFIGURING_FILES = (*_PROJECT_MARKS, ".agents", ".gemini", ".grok", "AGENTS.md", "CLAUDE.md", "llms.txt")
# The variables that move each folder, strongest first, and then its place in the home folder.
_USER_FOLDERS = {
    "{claude}": "CLAUDE_CONFIG_DIR .claude",
    "{opencode}": "KLOAD_OPENCODE_DIR XDG_CONFIG_HOME/opencode .config/opencode",
    "{opencode-data}": "KLOAD_OPENCODE_DATA XDG_DATA_HOME/opencode .local/share/opencode",
    "{codex}": "KLOAD_CODEX_DIR CODEX_HOME .codex",
    "{copilot}": "COPILOT_HOME .copilot",
    "{gemini}": "GEMINI_CLI_HOME/.gemini .gemini",
    "{grok}": "GROK_HOME .grok",
    "{skills}": "KLOAD_SKILLS_DIR .agents/skills",
}
_WORLD_WRITABLE = 0o002 if os.name == "posix" else 0


def project_chain(cwd: str) -> list[str]:
    """The folders from `cwd` up to the project's root, which is the last.

    The root is the nearest git worktree or, outside git, the highest folder with agent files. It is never the
    home folder or a shared one such as /tmp, unless the session started there.
    """
    stop = os.path.realpath(home())
    chain = [os.path.realpath(cwd)]
    # A vault may be a repository of its own.
    while not os.path.exists(os.path.join(chain[-1], ".git")) or os.path.basename(chain[-1]) == ".knowledge":
        parent = os.path.dirname(chain[-1])
        if stop in (chain[-1], parent) or parent == chain[-1]:
            while len(chain) > 1 and not _looks_like_project(chain[-1]):
                chain.pop()
            break
        chain.append(parent)
    return chain


def _looks_like_project(folder: str) -> bool:
    marked = any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKS)
    return marked and not os.stat(folder).st_mode & _WORLD_WRITABLE


def configured_folders(path: str, root: str) -> set[str]:
    """The folders below `root` with agent files of their own that `path` lies in or leads through."""
    found = set()
    while os.path.dirname(path) != path:
        path = os.path.dirname(path)
        folder = os.path.realpath(path)
        while folder != root and is_inside(folder, root):
            if any(os.path.lexists(os.path.join(folder, mark)) for mark in _CONFIGURING_FILES):
                found.add(folder)
            folder = os.path.dirname(folder)
    return found


def leads_through(path: str, root: str) -> bool:
    """Whether a link takes `path`, or a folder on the way to it, into the real folder `root`."""
    while (real := os.path.realpath(path)) != path and os.path.dirname(path) != path:
        if is_inside(real, root):
            return True
        path = os.path.dirname(path)
    return False


def user_folders() -> dict[str, str]:
    """What the placeholders in configuration and wiring stand for."""
    return {placeholder: _user_folder(placeholder) for placeholder in _USER_FOLDERS}


def _user_folder(placeholder: str) -> str:
    *choices, default = _USER_FOLDERS[placeholder].split()
    for choice in choices:
        variable, *below = choice.split("/")
        if folder := os.environ.get(variable):
            return os.path.join(folder, *below)
    return os.path.join(home(), *default.split("/"))


def expand(template: str, cwd: str) -> str:
    """An absolute path from one with placeholders or `~`. `{cwd}` and relative paths start at `cwd`."""
    if "{" in template:
        template = template.replace("{cwd}", cwd)
        for placeholder in _USER_FOLDERS:
            if placeholder in template:
                template = template.replace(placeholder, _user_folder(placeholder))
    if template == "~" or template.startswith(("~/", "~" + os.sep)):
        template = home() + template[1:]
    return os.path.normpath(os.path.join(cwd, template))
