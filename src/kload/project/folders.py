"""Finding the project, and the hosts' own folders."""

from __future__ import annotations

import os

from kload import registry
from kload.model import Profile, Start, UserFolder
from kload.store import files, home, is_inside, jsontext, session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall, Profile


# Outside git these decide a project's root, by which its state is stored. So a new host adds none.
_ROOT_SIGNS = (
    ".claude",
    ".knowledge",
    ".opencode",
    ".codex",
    ".cursor",
    ".github",
    "knowledge.yaml",
    "preload-skills.json",
)
# Spelt out, since the hook cannot afford to ask every host. The running host adds its own folder.
_AGENT_FILES = (*_ROOT_SIGNS, ".agents", ".gemini", ".grok", "AGENTS.md", "CLAUDE.md", "llms.txt")
DEPENDENCY_FOLDERS = frozenset(("node_modules", "site-packages", ".venv", ".git"))
# kload reads these under every host: its own files are kept beside Claude Code's, and preload-skills.json
# beside OpenCode's.
_COMMON_FOLDERS = (
    UserFolder("claude", ".claude", ("CLAUDE_CONFIG_DIR",)),
    UserFolder("opencode", ".config/opencode", ("KLOAD_OPENCODE_DIR", "XDG_CONFIG_HOME/opencode")),
    UserFolder("skills", ".agents/skills", ("KLOAD_SKILLS_DIR",)),
)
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
    has_sign = any(os.path.exists(os.path.join(folder, name)) for name in _ROOT_SIGNS)
    return has_sign and not os.stat(folder).st_mode & _WORLD_WRITABLE


def configured_folders(path: str, root: str, profile: Profile) -> set[str]:
    """The folders below `root` with agent files of their own that `path` lies in or leads through."""
    names = set(_AGENT_FILES)
    if profile.project_folder:
        names.add(profile.project_folder)
    found = set()
    while os.path.dirname(path) != path:
        path = os.path.dirname(path)
        folder = os.path.realpath(path)
        while folder != root and is_inside(folder, root):
            # What lies in `.claude` and its kin, such as a CLAUDE.md, configures the folder above.
            in_tool_folder = not names.isdisjoint(folder[len(root) :].split(os.sep))
            if not in_tool_folder and any(os.path.lexists(os.path.join(folder, name)) for name in names):
                found.add(folder)
            folder = os.path.dirname(folder)
    return found


def leads_through(path: str, root: str) -> bool:
    """Whether a link takes `path`, or a folder on the way to it, into the real folder `root`."""
    while os.path.dirname(path) != path:
        real = os.path.realpath(path)
        if real == path:
            break
        if is_inside(real, root):
            return True
        path = os.path.dirname(path)
    return False


def tool_folders() -> tuple[str, ...]:
    """The folders in which a project keeps its files for any host or editor. Too slow for the hook."""
    of_hosts = [profile.project_folder for profile in registry.profiles() if profile.project_folder]
    return (".agents", ".cursor", *of_hosts)


def instruction_names() -> tuple[str, ...]:
    """The names that an instruction file has in any folder, for any host. Too slow for the hook."""
    names = ["AGENTS.md"]
    for profile in registry.profiles():
        names += profile.instruction_names
    return tuple(names)


def user_folders() -> dict[str, str]:
    """What each placeholder stands for. Too slow for the hook."""
    every = list(_COMMON_FOLDERS)
    for profile in registry.profiles():
        every += profile.user_folders
    return {_placeholder(folder): _location(folder) for folder in every}


def in_user_folder(path: str) -> bool:
    """Whether it lies in one of the `user_folders`. Hosts are imported only until one has it."""
    if any(is_inside(path, _location(folder)) for folder in _COMMON_FOLDERS):
        return True
    for host in registry.NAMES:
        for folder in registry.load(host).PROFILE.user_folders:
            if is_inside(path, _location(folder)):
                return True
    return False


def expand(template: str, cwd: str) -> str:
    """An absolute path from one with placeholders or `~`. `{cwd}` and relative paths start at `cwd`.

    Braces around anything else stay as they are, since a user's folder may have them in its name.
    """
    if "{" in template:
        template = template.replace("{cwd}", cwd)
        for folder in _folders_named(template):
            template = template.replace(_placeholder(folder), _location(folder))
    if template == "~" or template.startswith(("~/", "~" + os.sep)):
        template = home() + template[1:]
    return os.path.normpath(os.path.join(cwd, template))


def expand_own(template: str, cwd: str) -> str:
    """As `expand`, for a template in kload's own code, where an unknown placeholder is a mistake."""
    require_known(template)
    return expand(template, cwd)


def require_known(template: str) -> None:
    """Raises LookupError if the template starts with a placeholder that no host declares."""
    known = ("{cwd}", *map(_placeholder, _folders_named(template)))
    if template.startswith("{") and not template.startswith(known):
        raise LookupError(f"{template} starts with a placeholder that is in no host's `user_folders`")


def _folders_named(template: str) -> list[UserFolder]:
    """Only a host that the template names is imported."""
    found = [folder for folder in _COMMON_FOLDERS if _placeholder(folder) in template]
    if len(found) < template.count("{"):
        for host in registry.NAMES:
            of_host = registry.load(host).PROFILE.user_folders if "{" + host in template else ()
            found += [folder for folder in of_host if _placeholder(folder) in template]
    return found


def _placeholder(folder: UserFolder) -> str:
    return "{" + folder.name + "}"


def _location(folder: UserFolder) -> str:
    for choice in folder.variables:
        variable, *below = choice.split("/")
        moved_to = os.environ.get(variable)
        if moved_to:
            return os.path.join(moved_to, *below)
    return os.path.join(home(), *folder.default.split("/"))


# The folder from which a session's project is found. The model's `cd` must not move it.


def of_session(call: HookCall, host: str) -> str:
    """Where the session started or, while it works in another worktree, the same place in that one."""
    started_in = _started_in(call, host)
    if started_in == call.cwd:
        return started_in
    first_chain, root = project_chain(started_in), project_chain(call.cwd)[-1]
    if root == first_chain[-1] or not _are_one_repository(root, first_chain[-1]):
        return started_in
    same_place = os.path.normpath(os.path.join(root, os.path.relpath(first_chain[0], first_chain[-1])))
    return same_place if os.path.isdir(same_place) else root


def _started_in(call: HookCall, host: str) -> str:
    named = call.started_in if os.path.isdir(call.started_in) else call.cwd
    if not call.session:
        return named
    path = session_path(host, call.session, "folder.json")
    stored = jsontext.read_record(path).get("folder")
    start = call.event(Start)
    # At these starts the user has just run the host, in a folder of their choice.
    is_launch = start is not None and start.cause in ("new", "resumed", "forked") and not call.agent_id
    if isinstance(stored, str) and not is_launch and os.path.isdir(stored):
        return stored
    if stored != named:
        try:
            jsontext.write_record(path, {"folder": named})
        except OSError:
            pass  # without state, the payload is all that there is to go by
    return named


def _are_one_repository(root: str, other: str) -> bool:
    return os.path.exists(os.path.join(root, ".git")) and repository(root) == repository(other)


def repository(root: str) -> str:
    """The folder of git's that all worktrees share. A worktree's `.git` is a file that leads below it."""
    own = os.path.join(root, ".git")
    try:
        own = os.path.join(root, files.read_text(own, 4096).removeprefix("gitdir:").strip())
    except OSError:
        return os.path.realpath(own)
    parent = os.path.dirname(os.path.realpath(own))
    return os.path.dirname(parent) if os.path.basename(parent) == "worktrees" else os.path.realpath(own)
