"""A project as one host sees it from one folder: its configuration, its roots, and what it may reach."""

from __future__ import annotations

import os

from kload.model import Problem
from kload.project import config, folders, names
from kload.project.config import Config, Layer
from kload.record import Record
from kload.store import files, home, is_inside, jsontext, owner, project_path, tilde

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence
    from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

    from kload.model import Profile, Want

    T = TypeVar("T")
    Arguments = ParamSpec("Arguments")
    RootKind = Literal["knowledge", "agents", "skills"]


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


_ROOT_KEYS = {"knowledge": "knowledgeDirs", "agents": "agentDirs", "skills": "skillDirs"}
_OFFERED_BELOW = (".claude/knowledge", ".claude/skills", ".opencode/skills")
_USER_ROOTS = ("{claude}/knowledge", "{claude}/skills", "{opencode}/skills", "{skills}")


def once_per_project(
    function: Callable[Concatenate[Project, Arguments], T],
) -> Callable[Concatenate[Project, Arguments], T]:
    """As `functools.cache`, for as long as the project that is the first argument lives."""

    def cached(project: Project, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> T:
        key = (function, arguments, tuple(options.items()))
        if key not in project._results:
            project._results[key] = function(project, *arguments, **options)
        result: T = project._results[key]
        return result

    return cached


def once_for_all_hosts(function: Callable[[Project], T]) -> Callable[[Project], T]:
    """As `once_per_project`, for a result that holds in every copy that `Project.afresh` makes."""

    def cached(project: Project) -> T:
        if function not in project._shared_results:
            project._shared_results[function] = function(project)
        result: T = project._shared_results[function]
        return result

    return cached


class Root(Record):
    """An existing folder of knowledge, agents or skills."""

    path: str
    refusal: str = ""  # why we may not read it


class Project:
    """Read afresh for each event. Whatever is wrong in the user's files is collected in `problems`.

    With `surveying`, everything is allowed and nothing is muted, to learn what it would ask trust for.
    `began_in` is the folder in which the session started, if that lies in another worktree.
    """

    def __init__(
        self, cwd: str, profile: Profile, *, surveying: bool = False, mutes: bool = True, began_in: str = ""
    ) -> None:
        self.profile = profile
        self.chain = folders.project_chain(cwd)  # from the session's folder up to the root
        self.cwd = self.chain[0]
        self.root = self.chain[-1]
        # The host stays with the folder of its launch, and so do the session's trust, mutes and ledger.
        self.first_chain = folders.project_chain(began_in) if began_in else self.chain
        self.first_root = self.first_chain[-1]
        self._repository = folders.shared_repository(self.root)
        self.trust = Trust(self.first_root, surveying=surveying)
        self.muted = names.read_muted(self.first_root) if mutes and not surveying else ()
        self.is_teams_view = False  # for what is committed: one person's settings do not count
        self._problems: list[Problem] = []
        self._results: dict[Hashable, Any] = {}
        self._shared_results: dict[Hashable, Any] = {}
        self.config = Config()
        self._add_layers(("{claude}/kload.json", ".claude/kload.json"))
        environment = config.read_environment()
        self.report(*environment.faults)
        self.config = Config((*self.config.layers, environment))
        self._add_layers(profile.configs)
        self._add_preload_layer()
        if self.config.min_version:
            from kload.project import release

            self.report(*release.unmet(self.config))

    def afresh(self, profile: Profile | None = None, *, mutes: bool = True) -> Project:
        """The same folder read again, by default for the same host."""
        copy = Project(self.cwd, profile or self.profile, mutes=mutes, began_in=self.first_chain[0])
        copy._shared_results = self._shared_results
        return copy

    @property
    def problems(self) -> Sequence[Problem]:
        return self._problems

    def report(self, *problems: Problem) -> None:
        self._problems += problems

    def shown(self, path: str) -> str:
        return names.shown(path, self.root)

    def describe(self, problem: Problem) -> str:
        """Not yet safe for a terminal: see `store.text.one_line`."""
        return f"{self.shown(problem.file)}:{problem.line}: {problem.message}"

    # The other checkouts of its repository

    def checkout_of(self, path: str) -> str:
        """The root of the project's own checkout, or of another worktree, that holds `path`; or nothing."""
        folder = path
        while self._repository and folder not in (self.root, os.path.dirname(folder)):
            if folders.is_checkout(folder, self._repository):
                return folder
            folder = os.path.dirname(folder)
        return self.root if is_inside(path, self.root) else ""

    @once_per_project
    def in_checkout(self, root: str) -> Project:
        """As it would be, were the session to move there. Its faults are reported here."""
        same_place = folders.moved(self.cwd, self.root, root)
        view = Project(
            same_place if os.path.isdir(same_place) else root, self.profile, began_in=self.first_chain[0]
        )
        self.report(*view.problems)
        view._problems = self._problems
        return view

    def with_stand_in(self, path: str) -> list[str]:
        """`path`, and then the same place in the checkout that lends a worktree what is not committed.

        That is the one in which the session began. One that began in a worktree borrows from the main
        checkout, but only a file or folder that is missing altogether.
        """
        if not self._repository or not is_inside(path, self.root):
            return [path]
        lender = self.first_root
        if lender == self.root and os.path.basename(self._repository) == ".git" and not os.path.lexists(path):
            lender = os.path.dirname(self._repository)
        return [path] if lender == self.root else [path, folders.moved(path, self.root, lender)]

    def existing(self, path: str) -> str:
        """The file or its stand-in, or nothing."""
        return next(filter(os.path.lexists, self.with_stand_in(path)), "")

    def in_own_checkout(self, path: str) -> str:
        """The same place in the project's own checkout, for a path in another."""
        checkout = self.checkout_of(path) if self._repository else ""
        return folders.moved(path, checkout, self.root) if checkout else path

    # Configuration

    def _add_layers(self, templates: tuple[str, ...]) -> None:
        for template in templates:
            for folder in reversed(self.chain) if _is_relative(template) else ("",):
                path = self.existing(folders.expand(template, folder or self.root))
                if not path:
                    continue
                known = [os.path.realpath(layer.file) for layer in self.config.layers] if folder else []
                if known and os.path.realpath(path) in known:
                    continue  # a session in the home folder meets the user's file again
                layer = self._read_layer(path, folder)
                self.config = Config((*self.config.layers, self._confined(layer)))

    def _read_layer(self, path: str, folder: str) -> Layer:
        refusal = self.refusal(path) if folder else ""
        if refusal:
            self.report(Problem(path, 1, "refused", refusal))
            return Layer(path, folder)
        layer = config.read_file(path, folder)
        self.report(*layer.faults)
        return layer

    def _confined(self, layer: Layer) -> Layer:
        """A project's layer without what only the user, or the user's trust, can allow."""
        if not layer.folder:
            return layer
        if layer.values.get("pushCheckpoints"):
            layer = self._refuse(layer, "pushCheckpoints", "only your own kload.json can set pushCheckpoints")
        for key, limit in (
            ("maxFileBytes", self.max_file_bytes),
            ("maxContextBytes", self.max_context_bytes),
            ("maxMapBytes", self.config.max_map_bytes),
        ):
            wanted = layer.values.get(key, limit) or config.KEYS[key].default  # 0 means the default
            if wanted > limit and not self.trust.allows(f"raise {key} to {wanted}"):
                layer = self._refuse(layer, key, f"the project raises {key}; {CURE}")
        if layer.values.get("debug") and not (self.config.debug or self.trust.allows("write the debug log")):
            layer = self._refuse(layer, "debug", f"debug writes to your home; {CURE}")
        return layer

    def _refuse(self, layer: Layer, key: str, message: str) -> Layer:
        self.report(layer.problem(key, "refused", message))
        return layer.without(key)

    def _add_preload_layer(self) -> None:
        """This comes last, since `maxTokens` can only be judged once all of the user's own files are read."""
        preload = self._preload_layer()
        every = [preload, *self.config.layers] if preload else list(self.config.layers)
        own_budget = Config(tuple(layer for layer in every if not layer.folder)).max_tokens
        for index, layer in enumerate(every):
            wanted = layer.values.get("maxTokens", own_budget)
            raises = layer.folder and own_budget and not 0 < wanted <= own_budget
            if raises and not self.trust.allows(f"raise maxTokens to {wanted or 'no limit'}"):
                every[index] = self._refuse(layer, "maxTokens", f"the project raises maxTokens; {CURE}")
        self.config = Config(tuple(every[1:]), every[0]) if preload else Config(tuple(every))

    def _preload_layer(self) -> Layer | None:
        """Only the nearest preload-skills.json counts."""
        places = []
        for folder in self.chain:
            places += [(os.path.join(folder, ".opencode"), folder), (folder, folder)]
        places.append((folders.expand("{opencode}", self.root), ""))
        for place, folder in places:
            path = self.existing(os.path.join(place, "preload-skills.json"))
            if not path:
                continue
            layer = self._read_layer(path, folder)
            for key in layer.values:
                if not config.KEYS[key].shared:
                    self.report(layer.problem(key, "config-key", f"{key} belongs in kload.json; ignored"))
                    layer = layer.without(key)
            return self._confined(
                layer.replace(given=[key for key in layer.given if config.KEYS[key].shared])
            )
        return None

    @property
    def max_file_bytes(self) -> int:
        return self.config.max_file_bytes or config.MIB

    @property
    def max_context_bytes(self) -> int:
        return self.config.max_context_bytes or self.profile.context_bytes

    @property
    def injects(self) -> bool:
        """Whether declared files are sent, rather than only displayed."""
        return self.config.inject or not self.profile.needs_inject

    # Names and mutes

    @property
    def off(self) -> bool:
        return names.EVERYTHING in self.muted or bool(config.switch(os.environ.get("KLOAD_OFF")))

    def names_of(self, want: Want) -> set[str]:
        """Every name by which it can be muted."""
        found = {want.source, *names.of_file(want.name, want.path, self.root)}
        if want.path:
            found |= names.of_file(want.name, self.in_own_checkout(want.path), self.root)
        if want.owner:
            found.add(want.owner.name.lower())
        return found

    def mute_on(self, want: Want) -> str:
        """The name by which the user has muted it, or nothing."""
        return names.first_among(self.muted, self.names_of(want)) if self.muted else ""

    def is_meant(self, typed: str, name: str, path: str) -> bool:
        """Whether the thing with this name and path is what the user means on the command line."""
        known = names.of_file(name, path, self.root)
        return names.normal(typed) in known or names.as_typed(typed, self.cwd, self.root) in known

    # Roots

    @property
    def vault_dir(self) -> str:
        """The nearest vault, or where a new one would go. Ask `refusal` before reading from it."""
        named = os.environ.get("KNOWLEDGE_VAULT") or ".knowledge"
        for folder in self.chain:
            place = folders.expand(named, folder)
            if os.path.isdir(place):
                break
        return place

    def roots(self, kind: RootKind) -> list[str]:
        """The existing folders that we may read, in search order."""
        return [root.path for root in self.candidate_roots(kind) if not root.refusal]

    def report_refused_roots(self, kind: RootKind) -> None:
        for root in self.candidate_roots(kind):
            if root.refusal:
                self.report(Problem(root.path, 1, "refused", root.refusal))

    @once_per_project
    def candidate_roots(self, kind: RootKind) -> list[Root]:
        """With those that are refused."""
        layer = self.config.layer_of(_ROOT_KEYS[kind])
        found: dict[str, Root] = {}
        for path, by_project in self._named_roots(kind, layer):
            if not os.path.isdir(path):
                continue
            root = Root(path, self.refusal(path, by_project=by_project, asker=layer.file if layer else ""))
            real = os.path.realpath(path)
            if real not in found or (found[real].refusal and not root.refusal):
                found[real] = root
        return list(found.values())

    def _named_roots(self, kind: RootKind, layer: Layer | None) -> list[tuple[str, bool]]:
        """Each with whether it is there on the project's word."""
        discover = self.config.auto_discover
        searched = self.chain[: self.config.discover_depth or 12] if discover else [self.cwd]
        key = _ROOT_KEYS[kind]
        templates = list(layer.values[key] if layer else config.KEYS[key].default)
        named = []
        if layer and layer.folder:
            # In a project's file, {cwd} is the folder that it configures, wherever the session started.
            named = [(folders.expand(template, layer.folder), True) for template in templates]
            templates = []
        if discover:
            templates += [f".claude/{kind}", "{claude}/" + kind]
            templates += self.profile.skill_dirs if kind == "skills" else ()
        for template in templates:
            for folder in searched if _is_relative(template) else searched[:1]:
                named.append((folders.expand(template, folder), False))
        named += [(os.path.join(folder, ".claude", kind), True) for folder in self._discovered_above()]
        named = list(dict.fromkeys(named))
        borrowed = [
            (other, by_project) for path, by_project in named for other in self.with_stand_in(path)[1:]
        ]
        own = [each for each in named if is_inside(each[0], self.root)] if borrowed else []
        return list(dict.fromkeys(own + borrowed + named))

    def _discovered_above(self) -> list[str]:
        """The folders between the project and the home folder, where the user's own file asks for a depth."""
        layer = self.config.layer_of("discoverDepth")
        if layer is None or layer.folder or not self.config.auto_discover:
            return []
        found, folder, top = [], os.path.dirname(self.root), os.path.realpath(home())
        while folder != top and is_inside(folder, top):
            found.append(folder)
            folder = os.path.dirname(folder)
        return found[: max(0, (self.config.discover_depth or 12) - len(self.chain))]

    def _user_roots(self, *more_keys: str) -> list[str]:
        templates = [*_USER_ROOTS, *self.profile.skill_dirs, os.environ.get("KNOWLEDGE_VAULT", "")]
        for layer in self.config.layers:
            if not layer.folder:
                for key in ("knowledgeDirs", "skillDirs", *more_keys):
                    templates += layer.values.get(key, ())
        roots = [folders.expand(each, self.root) for each in templates if not _is_relative(each)]
        return roots + [os.path.realpath(root) for root in roots]

    # What it may reach without trust

    def in_project(self, path: str) -> bool:
        """Whether the file is the project's, and so a stranger's, rather than the user's own."""
        if is_inside(path, folders.expand("{claude}", self.root)):
            return False
        # It can spell its own files from outside too, as /proc/self/cwd does.
        return (
            is_inside(path, self.root)
            or bool(self.checkout_of(path))
            or folders.leads_through(path, self.root)
        )

    def is_users(self, path: str) -> bool:
        """Whether the file lies where only the user puts files, so that its word needs no trust."""
        if self.in_project(path):
            return False
        own = self._user_roots("agentDirs")
        return any(is_inside(path, folder) for folder in own) or folders.in_user_folder(path)

    def in_reach(self, path: str, asker: str = "") -> bool:
        """Whether `path` leads to a place that the project's file `asker` may name without trust.

        The checkouts of a git repository have one author. Outside git, a folder that was unpacked inside
        another may be a stranger's, so its files and links reach only that folder.
        """
        real = os.path.realpath(path)
        if not is_inside(real, self.root):
            return bool(self.checkout_of(real))
        if os.path.exists(os.path.join(self.root, ".git")):
            return True
        limits = folders.configured_folders(path, self.root, self.profile)
        if asker and not self.in_project(asker):
            # The user's own file, led here by one of the project's, such as by its `knowledgeDirs`.
            asker = os.path.join(self.cwd, "any file")
        if asker:
            limits |= folders.configured_folders(asker, self.root, self.profile)
        return all(is_inside(real, folder) for folder in limits)

    def refusal(self, path: str, *, by_project: bool = True, asker: str = "") -> str:
        """Why we may not read `path`, or nothing.

        `asker` is the file that names it, if any. Without `by_project`, that is one of the user's own.
        """
        real = os.path.realpath(path)  # first, since `..` after a link leads elsewhere than it spells
        spelled = os.path.normpath(path)
        reason = never_sent(spelled) or never_sent(real)
        if reason or self.in_reach(path, asker if by_project else ""):
            return reason
        inside = self.in_project(spelled)
        if not (by_project or inside):
            return ""
        # The knowledge and skills of a folder are meant for the projects below it.
        allowed = [folders.expand(name, folder) for folder in self.chain for name in _OFFERED_BELOW]
        for folder in self._discovered_above():
            allowed += [os.path.join(folder, ".claude", kind) for kind in _ROOT_KEYS]
        user_roots = self._user_roots()
        if any(is_inside(real, root) for root in allowed + user_roots):
            return ""
        # A link that lies in the user's own roots is the user's, wherever it leads.
        if not inside and any(is_inside(spelled, root) for root in user_roots):
            return ""
        return "" if self.trust.allows(real) else f"{tilde(real)} is outside this project; {CURE}"

    def write_refusal(self, path: str) -> str:
        """Why we may not write `path`, or nothing. What a project may read, it may not therefore change."""
        real = os.path.realpath(path)
        reason = never_sent(real)
        if (
            reason
            or self.in_reach(path)
            or not self.in_project(path)
            or self.trust.allows(f"write to {real}")
        ):
            return reason
        return f"a link leads it to {tilde(real)}, outside this project; {CURE}"


def _is_relative(template: str) -> bool:
    return template.startswith("{cwd}") or not (template.startswith(("{", "~")) or os.path.isabs(template))
