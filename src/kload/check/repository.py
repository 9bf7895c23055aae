"""A repository, read once for all the families of findings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from kload import codemap as manifest
from kload import registry, rules
from kload.check import pages
from kload.check.options import Options
from kload.check.pages import Page
from kload.declared import definitions
from kload.engine import knowledge, sources
from kload.model import Document, Problem
from kload.project import Project
from kload.project.gitignore import GitIgnore
from kload.project.trust import never_sent
from kload.project.walk import files_below
from kload.rules import Rule, inventory
from kload.store import files
from kload.store.places import is_inside
from kload.vault import notes
from kload.vault.location import open_vault


def unmuted(folder: str, host: str) -> Project:
    """A mute is one person's, and the check is the team's."""
    project = Project(folder, registry.load(host).PROFILE)
    project.muted = []
    return project


class Repository:
    def __init__(self, folder: str, named: Iterable[str] = ()) -> None:
        self.named = [path for path in named if os.path.isfile(path)]  # files that the user asked about
        self.views = [unmuted(folder, host) for host in registry.NAMES]
        self.project = self.views[0]
        self.root = self.project.root
        self.options = Options(self.project)
        self.gitignore = GitIgnore(self.project)
        self.vault = open_vault(self.project)
        self.listing = inventory.listing(self.project)
        self.files = self.listing.files
        self.names = set(self.files)
        for view in self.views:
            view.memo["project files"] = self.listing
        self.documents = {
            view: [knowledge.load(w, view) for w in sources.survey(view)] for view in self.views
        }
        self._pages: dict[str, Page] = {}
        self._collect()
        self.pages = list(self._pages.values())
        self.focus = self.pages  # those whose own text is to be searched

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))

    def of_kind(self, *kinds: str) -> list[Page]:
        return [page for page in self.pages if page.kind in kinds]

    def page(self, path: str) -> Page | None:
        """Whichever link leads to it."""
        return self._pages.get(os.path.realpath(path))

    def holds(self, path: str) -> bool:
        return self.project.in_project(path)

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
        return [rule for rule in every if self.holds(rule.origin)]

    def every_document(self) -> Iterator[tuple[Project, Document]]:
        for view, documents in self.documents.items():
            yield from ((view, document) for document in documents if self.holds(document.want.origin))

    def _collect(self) -> None:
        for path, kind in self._delivered():
            if is_inside(path, self.root):
                self._add(path, kind, self.root, self._bundle_of(self.project.shown(path)))
        for name in self.files:
            if name.lower().endswith((".md", ".mdc", ".toml", ".cursorrules")):
                bundle = self._bundle_of(name)
                kind = pages.kind_of(name, bool(bundle))
                home = pages.home_of(name, kind)
                if kind and (home == "" or not self.gitignore.covers_folder_of(name)):
                    self._add(self.path(name), kind, "" if home is None else self.path(home), bundle)
        for _, document in self.every_document():
            if document.status == "ok" and document.path:
                self._add(document.path, rules.KNOWLEDGE, self.root)
        importers = list(self._pages.values())
        for page in importers:  # grows, as imports nest
            for path in filter(os.path.isfile, page.imports):
                self._add(path, pages.OTHER, page.home)
                if (other := self.page(path)) and not other.imported:
                    other.imported = True
                    importers.append(other)
        for path in self.named:
            if path.lower().endswith((".md", ".mdc", ".txt")):
                self._add(path, pages.OTHER, "")

    def _delivered(self) -> Iterator[tuple[str, str]]:
        """What kload finds by its configuration, wherever that puts it."""
        for view in self.views:
            for root in view.roots("knowledge"):
                yield from ((path, rules.KNOWLEDGE) for path in files_below(root, view, (".md", ".mdc")))
            for kind in (definitions.AGENT, definitions.SKILL):
                found = definitions.every(kind, view)
                yield from ((d.path, kind) for d in found if d.stem.lower() != "readme")
        if self.vault:
            yield from ((path, pages.NOTE) for path in notes.paths(self.vault))
        if (found_map := manifest.load(self.project)).units:
            yield found_map.path, pages.OTHER

    @cached_property
    def _bundles(self) -> set[str]:
        return {name.rpartition("/")[0] for name in self.files if name.lower().endswith("/skill.md")}

    def _bundle_of(self, name: str) -> str:
        while (name := name.rpartition("/")[0]) and name not in self._bundles:
            pass
        return self.path(name) if name else ""

    def _add(self, path: str, kind: str, home: str, bundle: str = "") -> None:
        real = os.path.realpath(path)
        if real in self._pages or not is_inside(real, self.root) or never_sent(real):
            return
        try:
            data = files.read_stamped(real)[0]
            page = Page(real, kind, data, files.decode(data), home, bundle)
        except OSError as error:
            if kind != pages.CANDIDATE:
                is_broken = os.path.islink(path) and not os.path.exists(path)
                cause = f"broken symlink -> {os.readlink(path)}" if is_broken else files.cause(error)
                self.project.problems.append(Problem(path, 1, "unreadable", cause))
            return
        if kind == pages.CANDIDATE:
            page.kind = pages.kind_by_content(page)
        if page.kind:
            self._pages[real] = page
