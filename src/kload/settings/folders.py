"""Finding the project, and the hosts' own folders."""

from __future__ import annotations

import os

from kload.store.places import home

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
_WORLD_WRITABLE = 0o002 if os.name == "posix" else 0


def project_chain(cwd: str) -> list[str]:
    """The folders from `cwd` up to the project's root, which is the last.

    The root is the nearest git worktree or, outside git, the highest folder with agent files. It is never the
    home folder or a shared one such as /tmp, unless the session started there.
    """
    stop = os.path.realpath(home())
    chain = [os.path.realpath(cwd)]
    while not os.path.exists(os.path.join(chain[-1], ".git")):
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


def user_folders() -> dict[str, str]:
    """What the placeholders in configuration and wiring stand for."""
    env, base = os.environ.get, home()
    config = env("XDG_CONFIG_HOME") or os.path.join(base, ".config")
    data = env("XDG_DATA_HOME") or os.path.join(base, ".local", "share")
    return {
        "{claude}": env("CLAUDE_CONFIG_DIR") or os.path.join(base, ".claude"),
        "{opencode}": env("KLOAD_OPENCODE_DIR") or os.path.join(config, "opencode"),
        "{opencode-data}": env("KLOAD_OPENCODE_DATA") or os.path.join(data, "opencode"),
        "{codex}": env("KLOAD_CODEX_DIR") or env("CODEX_HOME") or os.path.join(base, ".codex"),
        "{copilot}": env("COPILOT_HOME") or os.path.join(base, ".copilot"),
        "{gemini}": os.path.join(env("GEMINI_CLI_HOME") or base, ".gemini"),
        "{grok}": env("GROK_HOME") or os.path.join(base, ".grok"),
        "{skills}": env("KLOAD_SKILLS_DIR") or os.path.join(base, ".agents", "skills"),
    }


def expand(template: str, cwd: str) -> str:
    """An absolute path from one with placeholders or `~`. `{cwd}` and relative paths start at `cwd`."""
    if "{" in template:
        template = template.replace("{cwd}", cwd)
        for placeholder, folder in user_folders().items():
            template = template.replace(placeholder, folder)
    if template == "~" or template.startswith(("~/", "~" + os.sep)):
        template = home() + template[1:]
    return os.path.normpath(os.path.join(cwd, template))
