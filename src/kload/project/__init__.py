"""Layered configuration, roots and trust, for one folder under one host."""

from __future__ import annotations

import os

from kload.model import Problem
from kload.profile import Profile
from kload.project import folders, keys, layers, mutes
from kload.project.trust import CURE, Trust, never_sent
from kload.store.places import is_inside, tilde

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_ROOT_KEYS = {"knowledge": "knowledgeDirs", "agents": "agentDirs", "skills": "skillDirs"}
_OFFERED_BELOW = (".claude/knowledge", ".claude/skills", ".opencode/skills")
_USER_SKILL_DIRS = ("{opencode}/skills", "{skills}")


class Project:
    """Read afresh for each event. Whatever is wrong in the user's files is collected in `problems`."""

    __slots__ = ("profile", "chain", "cwd", "root", "trust", "problems", "muted", "layers", "memo")

    def __init__(self, cwd: str, profile: Profile, *, surveying: bool = False) -> None:
        self.profile = profile
        self.chain = folders.project_chain(cwd)
        self.cwd = self.chain[0]
        self.root = self.chain[-1]
        self.trust = Trust(self.root, surveying=surveying)
        self.problems: list[Problem] = []
        self.muted = [] if surveying else mutes.read(self.root)
        self.memo: dict[str, Any] = {}  # for any layer: what need not be worked out twice in one event
        self.layers: list[layers.Layer] = []
        self._add_files(("{claude}/kload.json", ".claude/kload.json"))
        self.layers.append(layers.from_environment(self.problems))
        self._add_files(profile.configs)

    def _add_files(self, templates: tuple[str, ...]) -> None:
        for template in templates:
            for folder in reversed(self.chain) if _is_relative(template) else ("",):
                path = folders.expand(template, folder or self.root)
                if not os.path.lexists(path):
                    continue
                if folder and any(os.path.realpath(x.file) == os.path.realpath(path) for x in self.layers):
                    continue
                if folder and (refusal := self.refusal(path)):
                    self.problems.append(Problem(path, 1, "refused", refusal))
                    continue
                layer = layers.from_file(path, folder, self.problems)
                if folder:
                    self.confine(layer)
                self.layers.append(layer)

    def confine(self, layer: layers.Layer) -> None:
        """Take from a project's layer what only the user, or the user's trust, can allow."""
        for key in keys.USER_ONLY:
            if layer.values.get(key):
                del layer.values[key]
                self.problems.append(layer.problem(key, "refused", f"only your own kload.json can set {key}"))
        for key in keys.LIMITS:
            value = key in layer.values and (layer.values[key] or keys.KEYS[key][1])  # 0 is the default
            if value > self.limit(key) and not self.trust.allows(f"raise {key} to {value}"):
                del layer.values[key]
                self.problems.append(layer.problem(key, "refused", f"the project raises {key}; {CURE}"))
        if layer.values.get("debug") and not (self["debug"] or self.trust.allows("write the debug log")):
            del layer.values["debug"]
            self.problems.append(layer.problem("debug", "refused", f"debug writes to your home; {CURE}"))

    def unmuted(self) -> Project:
        """The same folder and host, read afresh, as one who has muted nothing sees them."""
        fresh = Project(self.cwd, self.profile)
        fresh.muted = []
        return fresh

    def once(self, key: str, work_out: Callable[[], T]) -> T:
        """The result is kept in `memo` for the rest of the event."""
        if key not in self.memo:
            self.memo[key] = work_out()
        result: T = self.memo[key]
        return result

    def layer_of(self, key: str) -> layers.Layer | None:
        """The layer whose value counts; None where the default does."""
        return next((layer for layer in reversed(self.layers) if key in layer.values), None)

    def __getitem__(self, key: str) -> Any:
        layer = self.layer_of(key)
        return layer.values[key] if layer else keys.KEYS[key][1]

    def limit(self, key: str) -> int:
        return int(self[key] or keys.KEYS[key][1] or self.profile.context_bytes)

    @property
    def off(self) -> bool:
        return mutes.EVERYTHING in self.muted or bool(keys.switch(os.environ.get("KLOAD_OFF")))

    @property
    def injects(self) -> bool:
        return bool(self["inject"]) or not self.profile.needs_inject

    @property
    def vault_dir(self) -> str:
        """The nearest vault, or where a new one would go. Ask `refusal` before reading from it."""
        named = os.environ.get("KNOWLEDGE_VAULT") or ".knowledge"
        places = [folders.expand(named, folder) for folder in self.chain]
        return next((place for place in places if os.path.isdir(place)), places[-1])

    def roots(self, kind: str) -> list[str]:
        """The existing folders of "knowledge", "agents" or "skills" that we may read, in search order."""
        return [root for root, refusal in self.candidate_roots(kind) if not refusal]

    def candidate_roots(self, kind: str) -> list[tuple[str, str]]:
        """Every existing root, with the reason why it is refused, if it is."""
        return self.once(f"roots {kind}", lambda: self._find_roots(kind))

    def _find_roots(self, kind: str) -> list[tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        layer = self.layer_of(_ROOT_KEYS[kind])
        for root, by_project in self._named_roots(kind):
            if os.path.isdir(root):
                real = os.path.realpath(root)
                refusal = self.refusal(root, by_project=by_project, asker=layer.file if layer else "")
                if real not in found or (found[real][1] and not refusal):
                    found[real] = (root, refusal)
        return list(found.values())

    def _named_roots(self, kind: str) -> list[tuple[str, bool]]:
        layer = self.layer_of(_ROOT_KEYS[kind])
        discover = self["autoDiscover"]
        reach = self.chain[: self["discoverDepth"] or 12] if discover else [self.cwd]
        named: list[tuple[str, bool]] = []
        for template in self[_ROOT_KEYS[kind]]:
            if layer and layer.folder:
                # In a project's file, {cwd} is the folder that it configures, wherever the session started.
                named.append((folders.expand(template, layer.folder), True))
            else:
                named += _expanded(template, reach)
        if discover:
            extra = self.profile.skill_dirs if kind == "skills" else ()
            for template in (f".claude/{kind}", "{claude}/" + kind, *extra):
                named += _expanded(template, reach)
        return list(dict.fromkeys(named))

    def _user_roots(self, *more_keys: str) -> list[str]:
        templates = ["{claude}/knowledge", "{claude}/skills", *_USER_SKILL_DIRS, *self.profile.skill_dirs]
        for layer in self.layers:
            if not layer.folder:
                for key in ("knowledgeDirs", "skillDirs", *more_keys):
                    templates += layer.values.get(key, [])
        templates.append(os.environ.get("KNOWLEDGE_VAULT", ""))
        roots = [folders.expand(t, self.root) for t in templates if t and not _is_relative(t)]
        return roots + [os.path.realpath(root) for root in roots]

    def in_project(self, path: str) -> bool:
        """Whether the file is the project's, and so a stranger's, rather than the user's own."""
        if is_inside(path, folders.expand("{claude}", self.root)):
            return False
        # It can spell its own files from outside too, as /proc/self/cwd does.
        return is_inside(path, self.root) or folders.leads_through(path, self.root)

    def is_users(self, path: str) -> bool:
        """Whether the file lies where only the user puts files, so that its word needs no trust."""
        if self.in_project(path):
            return False
        own = [*folders.user_folders().values(), *self._user_roots("agentDirs")]
        return any(is_inside(path, folder) for folder in own)

    def in_reach(self, path: str, asker: str = "") -> bool:
        """Whether `path` leads to a place that the project's file `asker` may name without trust.

        A git checkout has one author. Outside git, a folder that was unpacked inside another may be a
        stranger's, so its files and links reach only that folder.
        """
        real = os.path.realpath(path)
        if not is_inside(real, self.root):
            return False
        if os.path.exists(os.path.join(self.root, ".git")):
            return True
        limits = folders.configured_folders(path, self.root)
        if asker:
            # The user's own files can be led astray by the project's, such as by its `knowledgeDirs`.
            asker = asker if self.in_project(asker) else os.path.join(self.cwd, "_")
            limits |= folders.configured_folders(asker, self.root)
        return all(is_inside(real, folder) for folder in limits)

    def _is_offered(self, real: str) -> bool:
        """A folder's knowledge and skills are meant for the projects below it."""
        roots = [folders.expand(name, folder) for folder in self.chain for name in _OFFERED_BELOW]
        return any(is_inside(real, root) for root in roots)

    def refusal(self, path: str, *, by_project: bool = True, asker: str = "") -> str:
        """Why we may not read `path`, or nothing.

        `asker` is the file that names it, if any. Without `by_project`, that is one of the user's own.
        """
        if self.in_reach(path, asker if by_project else ""):
            return never_sent(os.path.normpath(path)) or never_sent(os.path.realpath(path))
        real = os.path.realpath(path)  # first, since `..` after a link leads elsewhere than it spells
        path = os.path.normpath(path)
        if reason := never_sent(path) or never_sent(real):
            return reason
        if self._is_offered(real):
            return ""
        inside = self.in_project(path)
        if not (by_project or inside):
            return ""
        # A link that lies in the user's own roots is the user's, wherever it leads.
        own = (real,) if inside else (real, path)
        if any(is_inside(p, root) for root in self._user_roots() for p in own) or self.trust.allows(real):
            return ""
        return f"{tilde(real)} is outside this project; {CURE}"

    def write_refusal(self, path: str) -> str:
        """Why we may not write `path`, or nothing. What a project may read, it may not therefore change."""
        real = os.path.realpath(path)
        if reason := never_sent(real):
            return reason
        if self.in_reach(path) or not self.in_project(path) or self.trust.allows(f"write to {real}"):
            return ""
        return f"a link leads it to {tilde(real)}, outside this project; {CURE}"

    def shown(self, path: str) -> str:
        """A path as people read it: from the project's root, or from `~`."""
        if path != self.root and is_inside(path, self.root):
            return path[len(self.root.rstrip(os.sep)) + 1 :].replace(os.sep, "/")
        return tilde(path)

    def describe(self, problem: Problem) -> str:
        """Not yet safe for a terminal: see `store.text.one_line`."""
        return f"{self.shown(problem.file)}:{problem.line}: {problem.message}"


def _is_relative(template: str) -> bool:
    return template.startswith("{cwd}") or not (template.startswith(("{", "~")) or os.path.isabs(template))


def _expanded(template: str, reach: list[str]) -> list[tuple[str, bool]]:
    return [(folders.expand(template, f), False) for f in (reach if _is_relative(template) else reach[:1])]
