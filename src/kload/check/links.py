"""Links and cited paths that lead nowhere. Only what is surely meant as a file of this repository counts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from kload.check.pages import Page
from kload.check.repository import Repository
from kload.formats import imports
from kload.model import Problem
from kload.store import is_inside
from kload.vault import citations

_LINK = re.compile(r"""\]\((?:<([^<>\n]{1,300})>|([^()\s]{1,300}))(?: +["'][^\n()]{0,300}["'])?\)""")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]^\n]{1,100}\]: +<?([^<>\s]{1,300})>?[ \t\r]*$", re.MULTILINE)
_CITED = re.compile(r"`([\w.@-]++(?:/[\w.@-]++)++)(?::\d+(?:-\d+)?)?`")
_FILE = re.compile(r"\.[A-Za-z]\w{0,7}$")
_NO_REAL_PATH = re.compile(
    r"^[\w+.-]+:|^[#/~]|^www\.|[{}<>$*|…\[\]\0]|\.\.\.|path/to|xxx|NNN|YYYY"
    r"|\b(?:my|your|some)[-_]|\b(?:file_?name|foo|bar|name|example)\b|(?-i:\b(?:My|Your)[A-Z])",
    re.IGNORECASE,
)
# Words that make a path one to create, an example, or one of the past: before it, and above its list.
_CUES = r"e\.g\.|\b(?:example|such as|creat|generat|output|upstream|not available)"
_CUE_BEFORE = re.compile(
    _CUES + r"|\b(?:like|writ|sav|add|remov|delet|deprecat|(?:new|if|not?|never|old)\b)", re.I
)
_CUE_ABOVE = re.compile(_CUES, re.I)
_CUE_AFTER = re.compile(
    r"\b(?:would|if (?:it |they )?(?:exist|present)|(?:is|was|were|been) (?:creat|generat|remov|delet))", re.I
)
_TOOL_SETTINGS = re.compile(r"\.[\w-]+/[\w.-]+\.(?:jsonc?|toml|ya?ml)")  # texts say where a tool would look
_LIST_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)])\s")
_BUNDLED = ("references", "reference", "scripts", "assets", "templates", "rules")


@dataclass(frozen=True)
class _Missing:
    target: str
    line: int
    code: str


def problems(repository: Repository) -> Iterator[Problem]:
    for page in repository.focus:
        if not page.path.lower().endswith((".md", ".mdc")):
            continue
        reported = set()
        for missing in (*_broken_links(page, repository), *_broken_paths(page, repository)):
            if missing.target in reported or missing.line in page.code_lines:
                continue
            reported.add(missing.target)
            message = f"{missing.target} does not exist{_moved(missing.target, repository)}"
            yield Problem(page.path, missing.line, missing.code, message)


def _link_matches(page: Page) -> list[re.Match[str]]:
    """Inline links, link definitions and imports. The last group that matched has the target."""
    matches = list(_LINK.finditer(page.text))
    if "]: " in page.text:
        matches += _LINK_DEFINITION.finditer(page.text)
    for name in imports.named_in(page.text, page.import_style) if page.import_style else ():
        if name.endswith(".md"):  # any other word after an @ may be a package or a person
            matches += re.finditer(rf"(?<!\w)@({re.escape(name)})", page.text)
    return matches


def _broken_links(page: Page, repository: Repository) -> Iterator[_Missing]:
    for match in _link_matches(page):
        written = match[match.lastindex or 1]
        if written.startswith(("http", "#")) or (written.startswith("mdc:") and not page.home):
            continue
        without_anchor = re.split("[#?]", written.removeprefix("mdc:"))[0]
        target = unquote(without_anchor).replace("\\", "/")
        names_a_file = _FILE.search(target) or target.endswith("/")
        if not names_a_file or not _is_gone(target, page, repository):
            continue
        in_code_span = _lines_before(match)[-1].count("`") % 2 == 1
        if not in_code_span:
            yield _Missing(target, page.line_at(match.start()), "broken-link")


def _broken_paths(page: Page, repository: Repository) -> Iterator[_Missing]:
    if page.kind == "note" and repository.vault:  # as recall judges them
        for citation in citations.gone(repository.vault, page.path, page.text):
            if _is_gone(citation.text, page, repository):
                yield _Missing(citation.text, citation.line, "broken-path")
        return
    mentions = _cited_files(page)
    absent = [target for target in mentions if not _exists(target, page, repository)]
    # A text that was copied in, or that teaches a layout, cites mostly files that are not here.
    is_foreign = len(absent) > max(len(mentions) / 2, 2)
    for target in absent:
        is_ours = _is_bundled(target, page) or (not is_foreign and _is_anchored(target, page))
        if not is_ours or not _is_gone(target, page, repository):
            continue
        if any(_is_hypothetical(match) for match in mentions[target]):
            continue
        for match in mentions[target]:
            yield _Missing(target, page.line_at(match.start()), "broken-path")


def _cited_files(page: Page) -> dict[str, list[re.Match[str]]]:
    """Each path in backticks, with its mentions. Of a collection, only what a skill bundles can be judged."""
    mentions: dict[str, list[re.Match[str]]] = {}
    for match in _CITED.finditer(page.text):
        target = match[1].removeprefix("./")
        if _FILE.search(match[1]) and (page.home or _is_bundled(target, page)):
            mentions.setdefault(target, []).append(match)
    return mentions


def _exists(target: str, page: Page, repository: Repository) -> bool:
    """Texts often cite a path from some package's folder."""
    for name in repository.by_file_name.get(os.path.basename(target), ()):
        if f"/{name}".endswith("/" + target):
            return True
    for path in _places(target, page, repository):
        if is_inside(path, repository.root) and os.path.exists(path):
            return True
    return False


def _is_bundled(target: str, page: Page) -> bool:
    folder = target.partition("/")[0]
    if not page.skill_folder or folder not in _BUNDLED:
        return False
    return os.path.isdir(os.path.join(page.skill_folder, folder))


def _is_anchored(target: str, page: Page) -> bool:
    """Whether its first folders are here, which shows that the path is not another project's."""
    folders = target.split("/")[:-1][:2]
    if not folders or folders[0] == ".." or _TOOL_SETTINGS.fullmatch(target):
        return False
    return bool(page.home) and os.path.isdir(os.path.join(page.home, *folders))


def _places(target: str, page: Page, repository: Repository) -> list[str]:
    starts = dict.fromkeys((page.folder, page.skill_folder, page.home, repository.root))
    return [os.path.normpath(os.path.join(start, target)) for start in starts if start]


def _is_gone(target: str, page: Page, repository: Repository) -> bool:
    """From every place that a model would try. What lies outside, or is built, we cannot judge."""
    if _NO_REAL_PATH.search(target):
        return False
    paths = _places(target, page, repository)
    inside = [path for path in paths if is_inside(path, repository.root)]
    if paths[0] not in inside or any(map(os.path.exists, inside)):
        return False
    return not any(repository.gitignore.covers(repository.project.shown(path)) for path in inside)


def _is_hypothetical(match: re.Match[str]) -> bool:
    """Whether the words around a path make it an example, one to create, or one of the past."""
    *above, before = _lines_before(match)
    if _LIST_ITEM.match(before) and _CUE_ABOVE.search(_lead_in(above)):
        return True
    prose_before = re.sub("`[^`]*`", "", before)
    after = match.string[match.end() : match.end() + 200].partition("\n")[0]
    return bool(_CUE_BEFORE.search(prose_before) or _CUE_AFTER.search(after))


def _lead_in(above: list[str]) -> str:
    """The line that introduces a list."""
    for line in reversed(above):
        if line.strip() and not _LIST_ITEM.match(line):
            return line
    return ""


def _lines_before(match: re.Match[str]) -> list[str]:
    return match.string[max(match.start() - 8_000, 0) : match.start()].split("\n")


def _moved(target: str, repository: Repository) -> str:
    alike = repository.by_file_name.get(os.path.basename(target), [])
    if len(alike) == 1 and not alike[0].endswith(".md"):
        return f"; did you mean {alike[0]}?"
    return ""
