"""Links and cited paths that lead nowhere. Only what is surely meant as a file of this repository counts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from kload.audit.check.pages import INSTRUCTIONS, REFERENCE, Page
from kload.audit.check.project import Project
from kload.library import markdown
from kload.model import Problem
from kload.store.places import is_inside

_LINK = re.compile(r"""\]\((?:<([^<>\n]{1,300})>|([^()\s]{1,300}))(?: +["'][^\n()]*["'])?\)""")
_CITED = re.compile(r"`((?:\./)?[\w.@-]+(?:/[\w.@\[\]$-]+)+\.[A-Za-z]{1,8})(?::\d+(?:-\d+)?)?`")
_IMPORT = re.compile(r"^@([\w./-]+\.md)\s*$", re.MULTILINE)
_NOT_A_FILE = re.compile(
    r"^[\w+.-]+:|^[#/~]|[{}<>$*|…\[\]]|\.\.\.|path/to|^www\.|\b(?:my|your)[-_]|xxx|NNN|YYYY", re.IGNORECASE
)
_AN_EXAMPLE = re.compile(
    r"e\.g\.|\b(?:example|such as|like|creat|generat|writ|sav|output|add|new|if|not?|never|remov|delet|deprecat|legacy|old)",
    re.IGNORECASE,
)
_BUNDLED = ("references/", "reference/", "scripts/", "assets/", "templates/", "rules/")


def problems(project: Project) -> Iterator[Problem]:
    for page in project.focus:
        if not page.path.lower().endswith((".md", ".mdc")):
            continue
        suspects = [*_links(page, project), *_citations(page, project)]
        code = _code_lines(page.text) if suspects else set()
        unique = {target: p for target, p in reversed(suspects) if p.line not in code}
        yield from unique.values()


def _links(page: Page, project: Project) -> Iterator[tuple[str, Problem]]:
    imports = _IMPORT.finditer(page.text) if page.kind == INSTRUCTIONS else ()
    for match in (*_LINK.finditer(page.text), *imports):
        written = match[match.lastindex or 1]
        target = unquote(written.removeprefix("mdc:").partition("#")[0].partition("?")[0]).replace("\\", "/")
        if not target or _NOT_A_FILE.search(target) or not re.search(r"\.[A-Za-z]\w{0,7}$|./$", target):
            continue
        if written.startswith("mdc:") and not page.home:
            continue
        if _is_gone(target, page, project) and _line_before(match).count("`") % 2 == 0:
            yield (
                target,
                Problem(page.path, page.line_at(match.start()), "broken-link", f"{target} does not exist"),
            )


def _citations(page: Page, project: Project) -> Iterator[tuple[str, Problem]]:
    for match in _CITED.finditer(page.text):
        target = match[1].removeprefix("./")
        if _is_anchored(target, page) and not _NOT_A_FILE.search(target) and _is_gone(target, page, project):
            if not _AN_EXAMPLE.search(_line_before(match)) and not project.has_file_ending(target):
                line = page.line_at(match.start())
                yield target, Problem(page.path, line, "broken-path", f"{target} does not exist")


def _is_anchored(target: str, page: Page) -> bool:
    """Whether its first folder is here, which shows that the path is not another project's."""
    first = target.partition("/")[0]
    if page.bundle and target.startswith(_BUNDLED) and os.path.isdir(os.path.join(page.bundle, first)):
        return True
    return bool(page.home) and first != ".." and os.path.isdir(os.path.join(page.home, first))


def _is_gone(target: str, page: Page, project: Project) -> bool:
    """From none of the places that a model would try. What lies outside, or is built, we cannot judge."""
    starts = dict.fromkeys(filter(None, (page.folder, page.bundle, page.home, project.root)))
    paths = [os.path.normpath(os.path.join(start, target)) for start in starts]
    inside = [path for path in paths if is_inside(path, project.root)]
    if "\0" in target or paths[0] not in inside or any(map(os.path.exists, inside)):
        return False
    return not any(project.gitignore.covers(project.settings.shown(path)) for path in inside)


def _line_before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 500, 0) : match.start()].rpartition("\n")[2]


def _code_lines(text: str) -> set[int]:
    numbers: set[int] = set()
    first = 1
    for is_code, run in markdown.blocks(text):
        last = first + run.count("\n")
        if is_code:
            numbers.update(range(first, last + 1))
        first = last + 1
    return numbers
