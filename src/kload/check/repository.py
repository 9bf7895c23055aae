"""A repository, read once for all the families of findings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from kload import codemap, registry
from kload.check import pages
from kload.check.findings import HostProblem
from kload.check.options import CheckOptions
from kload.check.pages import Page, PageKind
from kload.declared import definitions
from kload.engine import read, sources
from kload.formats import imports, is_rule_copy
from kload.hosts import skill_copies
from kload.model import Document, Problem, Situation
from kload.project import Project, listing, never_sent
from kload.project.gitignore import GitIgnore
from kload.project.walk import files_below
from kload.rules import Rule, inventory, native
from kload.setup import presence
from kload.setup.draft import Draft
from kload.store import files, is_inside
from kload.vault import note_paths, open_vault

AS_THE_TEAM = Situation(is_trusted=True)


def unmuted(folder: str, host: str) -> Project:
    """A mute is one person's, and the check is the team's."""
    return Project(folder, registry.load(host).PROFILE, mutes=False)


def hosts_in_use(root: str) -> Sequence[str]:
    """Where there is no sign of any, it could be any."""
    return presence.hosts_in_use(Draft(root)) or registry.NAMES


class Repository:
    def __init__(self, folder: str, named: Iterable[str] = ()) -> None:
        self.named = [path for path in named if os.path.isfile(path)]  # files that the user asked about
        self.project = unmuted(folder, registry.NAMES[0])
        self.views = [self.project]  # the project as each host sees it
        self.views += [self.project.afresh(each, mutes=False) for each in registry.profiles()[1:]]
        self.root = self.project.root
        self.options = CheckOptions(self.project)
        self.gitignore = GitIgnore(self.project)
        self.vault = open_vault(self.project)
        self.listing = listing.of(self.project)
        self.files = self.listing.files
        self.names = set(self.files)
        self.documents: dict[Project, list[Document]] = {}
        for view in self.views:
            self.documents[view] = [read.document(want, view) for want in sources.survey(view)]
        self._pages: dict[str, Page] = {}
        self._add_configured()
        self._add_by_layout()
        self._add_imported()
        self._add_wanted()
        self._add_named()
        self.pages = list(self._pages.values())
        self.focus = self.pages  # those whose own text is to be searched

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))

    def of_kind(self, *kinds: PageKind) -> list[Page]:
        return [page for page in self.pages if page.kind in kinds]

    def page(self, path: str) -> Page | None:
        """Whichever link leads to it."""
        return self._pages.get(os.path.realpath(path))

    def holds(self, path: str) -> bool:
        return self.project.in_project(path)

    @cached_property
    def _hosts_in_use(self) -> Sequence[str]:
        return hosts_in_use(self.root)

    def on_hosts(self, judge: Callable[[Sequence[str]], Problem | None]) -> Iterator[Problem]:
        """What `judge` finds for all hosts, with what it finds for those in use."""
        problem = judge(registry.NAMES)
        if problem:
            page = self.page(problem.file)
            is_for_other_projects = page is not None and not page.home
            for_team = problem if is_for_other_projects else judge(self._hosts_in_use)
            yield HostProblem(**problem.as_fields(), for_team=for_team)

    def on_host(self, host: str, problem: Problem) -> Iterator[Problem]:
        return self.on_hosts(lambda hosts: problem if host in hosts else None)

    @cached_property
    def by_file_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.files:
            found.setdefault(name.rpartition("/")[2], []).append(name)
        return found

    def plugin_of(self, page: Page) -> str:
        """The root of the Claude Code plugin that it belongs to, if any."""
        name = self.project.shown(page.path)
        while name:
            name = name.rpartition("/")[0]
            if f"{name}/.claude-plugin/plugin.json".lstrip("/") in self.names:
                return self.path(name)
        return ""

    @cached_property
    def rules(self) -> list[Rule]:
        """The project's own, in every tool's format, whether or not `ruleSources` lists it."""
        every = inventory.every(self.project, every_source=True)
        return [rule for rule in every if self.holds(rule.origin) and not self.is_passed_over(rule.origin)]

    def is_passed_over(self, path: str) -> bool:
        """Whether it lies in a package that is test data, or that git ignores."""
        name = self.project.shown(path)
        package = pages.home_of(name, "instructions") or ""
        is_ignored = bool(package) and self.gitignore.covers_folder_of(f"{package}/file")
        is_configured = any(is_inside(path, root) for root in self.project.roots("knowledge"))
        return (is_ignored or pages.is_test_data(package)) and not is_configured

    @cached_property
    def own_documents(self) -> list[Document]:
        """All that the project's own files ask for, on any host."""
        found = []
        for documents in self.documents.values():
            found += [document for document in documents if self.holds(document.want.origin)]
        return [
            each for each in found if each.want.source != "rules" or not self.is_passed_over(each.want.origin)
        ]

    def _add_configured(self) -> None:
        """What kload finds by its configuration, wherever that puts it."""
        for view in self.views:
            for root in view.roots("knowledge"):
                for path in files_below(root, view, (".md", ".mdc")):
                    self._add_at_root(path, "knowledge")
            for kind in definitions.KINDS:
                for definition in definitions.every(kind, view):
                    if definition.stem.lower() != "readme":
                        self._add_at_root(definition.path, kind)
        if self.vault:
            for path in note_paths(self.vault):
                self._add_at_root(path, "note")
        found_map = codemap.load(self.project)
        if found_map.units:
            self._add_at_root(found_map.path, "other")

    def _add_at_root(self, path: str, kind: PageKind) -> None:
        if is_inside(path, self.root):
            self._add(path, kind, self.root, self._skill_folder_of(self.project.shown(path)))

    def _add_by_layout(self) -> None:
        for name in self.files:
            if not name.lower().endswith((".md", ".mdc", ".toml", ".cursorrules")):
                continue
            skill_folder = self._skill_folder_of(name)
            kind = pages.kind_of(name, bool(skill_folder))
            if kind is None:
                continue
            home = pages.home_of(name, kind)
            # Hosts read the root's own files whether or not git ignores them.
            if home != "" and self.gitignore.covers_folder_of(name):
                continue
            home_path = "" if home is None else self.path(home)
            self._add(self.path(name), kind, home_path, skill_folder)

    def _add_wanted(self) -> None:
        for document in self.own_documents:
            if document.status == "ok" and document.path:
                self._add(document.path, "knowledge", self.root)

    def _add_imported(self) -> None:
        for page in list(self._pages.values()):
            style = page.import_style
            for each in imports.followed(page.path, style, self._text_of) if style else ():
                self._add(each.path, "other", page.home)
                imported = self.page(each.path)
                if imported:
                    imported.import_style = imported.import_style or style

    def _text_of(self, path: str) -> str:
        return native.text_of(path, self.project, asker=path)

    def _add_named(self) -> None:
        for path in self.named:
            if path.lower().endswith((".md", ".mdc", ".txt")):
                self._add(path, "other", "")

    @cached_property
    def _skill_folders(self) -> set[str]:
        return {name.rpartition("/")[0] for name in self.files if name.lower().endswith("/skill.md")}

    def _skill_folder_of(self, name: str) -> str:
        """The nearest folder above the file that has a SKILL.md, if any."""
        folder = name.rpartition("/")[0]
        while folder:
            if folder in self._skill_folders:
                return self.path(folder)
            folder = folder.rpartition("/")[0]
        return ""

    def _add(self, path: str, kind: PageKind, home: str, skill_folder: str = "") -> None:
        real = os.path.realpath(path)
        if real in self._pages or not is_inside(real, self.root) or never_sent(real):
            return
        try:
            data = files.read_stamped(real)[0]
            page = Page(
                real, kind, data, files.decode(data), home, skill_folder, pages.import_style_of(path, kind)
            )
        except OSError as error:
            if kind != "candidate":
                self.project.report(Problem(path, 1, "unreadable", _cause(path, error)))
            return
        if kind == "cursor-rules" and is_rule_copy(page.text):
            return  # its faults are its original's
        if skill_folder and skill_copies.listed(skill_folder):
            return  # likewise
        if kind == "candidate":
            by_content = pages.kind_by_content(page)
            if by_content is None:
                return
            page.kind = by_content
        self._pages[real] = page


def _cause(path: str, error: OSError) -> str:
    if os.path.islink(path) and not os.path.exists(path):
        return f"broken symlink -> {os.readlink(path)}"
    return files.cause(error)
