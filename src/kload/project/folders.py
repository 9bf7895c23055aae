"""Finding the project, and the hosts' own folders."""

from __future__ import annotations

import os

from kload import registry
from kload.model import Profile, Start, UserFolder
from kload.record import Record
from kload.store import files, has_dot_git, home, is_inside, jsontext, session_path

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
_NO_PACKAGES = (".claude", ".cursor", ".github", ".yarn", "bower_components", "dist-packages", "Pods")
_VENDORING = ("go.mod", "composer.json", "Gemfile", "Cargo.toml")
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
    while not has_dot_git(chain[-1]) or os.path.basename(chain[-1]) == ".knowledge":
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
    return (".agents", *of_hosts)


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


class SessionFolders(Record):
    cwd: str  # where it started or, while it works in another worktree, the same place in that one
    began_in: str  # only in that case


def of_session(call: HookCall, host: str) -> SessionFolders:
    started_in = _started_in(call, host)
    if started_in != call.cwd:
        first_chain, root = project_chain(started_in), project_chain(call.cwd)[-1]
        shared = shared_repository(root) if root != first_chain[-1] else ""
        if shared and is_checkout(first_chain[-1], shared):
            same_place = moved(first_chain[0], first_chain[-1], root)
            return SessionFolders(same_place if os.path.isdir(same_place) else root, started_in)
    return SessionFolders(started_in, "")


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


# The checkouts of one repository


def repository(root: str) -> str:
    """The folder of git's that all worktrees share. A worktree's `.git` is a file that leads below it."""
    own = _git_folder(root)
    parent = os.path.dirname(own)
    return os.path.dirname(parent) if os.path.basename(parent) == "worktrees" else own


def _git_folder(root: str) -> str:
    own = os.path.join(root, ".git")
    try:
        return os.path.realpath(
            os.path.join(root, files.read_text(own, 4096).removeprefix("gitdir:").strip())
        )
    except OSError:
        return os.path.realpath(own)


def shared_repository(root: str) -> str:
    """As `repository`, but only where `root` is one of several checkouts."""
    own = os.path.join(root, ".git")
    if not (os.path.isfile(own) or os.path.isdir(os.path.join(own, "worktrees"))):
        return ""
    shared = repository(root)
    return shared if os.path.isdir(os.path.join(shared, "worktrees")) and is_checkout(root, shared) else ""


def is_checkout(folder: str, shared: str) -> bool:
    """Anyone can write a `.git` that names a repository, so the repository must name the folder too."""
    own = os.path.join(folder, ".git")
    if not os.path.exists(own) or repository(folder) != shared:
        return False
    if own == shared:
        return True
    try:
        named = files.read_text(os.path.join(_git_folder(folder), "gitdir"), 4096).strip()
    except OSError:
        return False
    return os.path.realpath(os.path.join(_git_folder(folder), named)) == own


def moved(path: str, checkout: str, other: str) -> str:
    """The same place in another checkout."""
    return other + path[len(checkout) :]


# Packages


def packages_along(path: str, root: str) -> list[str]:
    """The folders below `root` that lead to `path`, as far as they are the project's own."""
    if not is_inside(path, root):
        return []
    found = [root]
    for name in path[len(root) :].strip(os.sep).split(os.sep)[:-1]:
        if name in DEPENDENCY_FOLDERS or name in _NO_PACKAGES or _is_vendored(name, found[-1]):
            break
        found.append(os.path.join(found[-1], name))
    return found[1:]


def _is_vendored(name: str, parent: str) -> bool:
    """A shop's `vendor` folder may be about its vendors."""
    return name == "vendor" and any(os.path.exists(os.path.join(parent, each)) for each in _VENDORING)
