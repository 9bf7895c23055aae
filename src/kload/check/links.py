"""Links and cited paths that lead nowhere. Only what is surely meant as a file of this repository counts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from kload.check.pages import INSTRUCTIONS, NOTE, Page
from kload.check.repository import Repository
from kload.model import Problem
from kload.store.places import is_inside
from kload.vault import citations

_LINK = re.compile(r"""\]\((?:<([^<>\n]{1,300})>|([^()\s]{1,300}))(?: +["'][^\n()]{0,300}["'])?\)""")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]^\n]{1,100}\]: +<?([^<>\s]{1,300})>?[ \t\r]*$", re.MULTILINE)
_IMPORT = re.compile(r"^@([\w./-]+\.md)[ \t\r]*$", re.MULTILINE)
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


def problems(repository: Repository) -> Iterator[Problem]:
    for page in repository.focus:
        if page.path.lower().endswith((".md", ".mdc")):
            suspects = [*_links(page, repository), *_citations(page, repository)]
            first = {
                target: (line, kind)
                for target, line, kind in reversed(suspects)
                if line not in page.code_lines
            }
            for target, (line, kind) in first.items():
                yield Problem(page.path, line, kind, f"{target} does not exist{_moved(target, repository)}")


def _links(page: Page, repository: Repository) -> Iterator[tuple[str, int, str]]:
    imports = page.import_matches or (_IMPORT.finditer(page.text) if page.kind == INSTRUCTIONS else ())
    definitions = _LINK_DEFINITION.finditer(page.text) if "]: " in page.text else ()
    for match in (*_LINK.finditer(page.text), *definitions, *imports):
        written = match[match.lastindex or 1]
        if written.startswith(("http", "#")) or (written.startswith("mdc:") and not page.home):
            continue
        target = unquote(re.split("[#?]", written.removeprefix("mdc:"))[0]).replace("\\", "/")
        if (_FILE.search(target) or target.endswith("/")) and _is_gone(target, page, repository):
            in_code_span = _lines_before(match)[-1].count("`") % 2
            yield from () if in_code_span else [(target, page.line_at(match.start()), "broken-link")]


def _citations(page: Page, repository: Repository) -> Iterator[tuple[str, int, str]]:
    if page.kind == NOTE and repository.vault:  # as recall judges them
        gone = citations.gone(repository.vault, page.path, page.text)
        yield from ((c.text, c.line, "broken-path") for c in gone if _is_gone(c.text, page, repository))
        return
    cited = [(m[1].removeprefix("./"), m) for m in _CITED.finditer(page.text) if _FILE.search(m[1])]
    targets = {target for target, _ in cited}
    if not page.home:  # only what it bundles can be judged
        targets = {target for target in targets if _is_bundled(target, page)}
    absent = {target for target in targets if not _exists(target, page, repository)}
    # A text that was copied in, or that teaches a layout, cites mostly files that are not here.
    is_foreign = len(absent) > max(len(targets) / 2, 2)
    missing = [
        (target, match)
        for target, match in cited
        if target in absent
        and (_is_bundled(target, page) or (not is_foreign and _is_anchored(target, page)))
        and _is_gone(target, page, repository)
    ]
    excused = {target for target, match in missing if _is_hypothetical(match)}
    yield from ((t, page.line_at(match.start()), "broken-path") for t, match in missing if t not in excused)


def _exists(target: str, page: Page, repository: Repository) -> bool:
    """Texts often cite a path from some package's folder."""
    alike = repository.by_file_name.get(os.path.basename(target), ())
    return any(f"/{name}".endswith("/" + target) for name in alike) or any(
        os.path.exists(path) for path in _places(target, page, repository) if is_inside(path, repository.root)
    )


def _is_bundled(target: str, page: Page) -> bool:
    folder = target.partition("/")[0]
    return bool(page.bundle) and folder in _BUNDLED and os.path.isdir(os.path.join(page.bundle, folder))


def _is_anchored(target: str, page: Page) -> bool:
    """Whether its first folders are here, which shows that the path is not another project's."""
    folders = target.split("/")[:-1][:2]
    if not folders or folders[0] == ".." or _TOOL_SETTINGS.fullmatch(target):
        return False
    return bool(page.home) and os.path.isdir(os.path.join(page.home, *folders))


def _places(target: str, page: Page, repository: Repository) -> list[str]:
    starts = dict.fromkeys(filter(None, (page.folder, page.bundle, page.home, repository.root)))
    return [os.path.normpath(os.path.join(start, target)) for start in starts]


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
    *above, before = _lines_before(match)
    lead_in = next((line for line in reversed(above) if line.strip() and not _LIST_ITEM.match(line)), "")
    after = match.string[match.end() : match.end() + 200].partition("\n")[0]
    listed = _LIST_ITEM.match(before) and _CUE_ABOVE.search(lead_in)
    return bool(listed or _CUE_BEFORE.search(re.sub("`[^`]*`", "", before)) or _CUE_AFTER.search(after))


def _lines_before(match: re.Match[str]) -> list[str]:
    return match.string[max(match.start() - 8_000, 0) : match.start()].split("\n")


def _moved(target: str, repository: Repository) -> str:
    alike = repository.by_file_name.get(os.path.basename(target), [])
    return f"; did you mean {alike[0]}?" if len(alike) == 1 and not alike[0].endswith(".md") else ""
