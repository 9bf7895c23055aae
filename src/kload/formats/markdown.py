"""Shortening markdown while leaving its code exactly as it is."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

SUMMARY_CHARACTERS = 500

_FENCE = re.compile(r"((?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*+)(`{3,}+(?!.*`)|~{3,}+)(.*)")
_INDENTED = re.compile(r"(?: {0,3}(?:>|[-*+]|\d{1,9}[.)]) ?)*+(?: {4}| {0,3}\t)")
# Bounded, so that no text can make a search take quadratic time.
_CODE_SPAN = r"(?<!`)(`{1,8}+)(?:(?!\n\n).){1,2000}?(?<!`)\1(?!`)"
_HEADING = re.compile(r"#{1,6}\s++(.*?)(?: #++)?")
_RULE = re.compile(r"[-*_= ]{3,}|\|?[-:| ]{3,}")
_LINK = r"!?\[([^\[\]\n]{0,300}+)\]\([^()\s]{0,2000}+\)"
_EMPHASIS = r"(?<![\w*/.])(\*{1,3}+)(?=\w)([^*\n]{1,300}?)(?<![\s/.])\1(?![\w*/])"


def blocks(text: str) -> Iterator[tuple[bool, str]]:
    """Runs of whole lines, each with whether it may be code: fenced, indented, or in a `pre` element."""
    run: list[str] = []
    was_code = False
    for is_code, line in _classified(text.replace("\r\n", "\n").split("\n")):
        if run and is_code != was_code:
            yield was_code, "\n".join(run)
            run = []
        run.append(line)
        was_code = is_code
    yield was_code, "\n".join(run)


def _classified(lines: list[str]) -> Iterator[tuple[bool, str]]:
    fence, indent = "", 0
    in_pre = in_comment = in_indented = False
    for line in lines:
        found = _FENCE.fullmatch(line)
        if fence:
            closes = found and found[2].startswith(fence) and not (found[3] + found[1]).strip(" \t>")
            fence = "" if found and closes and len(found[1].expandtabs(4)) < indent + 4 else fence
            yield True, line
        elif in_pre or (not in_comment and line.lstrip().lower().startswith("<pre")):
            in_pre = "</pre>" not in line.lower()
            yield True, line
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment, in_indented = "-->" not in line, False
            yield False, line
        elif found:
            fence, indent = found[2], len(found[1].expandtabs(4))
            yield True, line
        else:
            if line.strip():
                in_indented = bool(_INDENTED.match(line))
            yield in_indented, line


def _outside_code_spans(prose: str, pattern: str, replace: Callable[[re.Match[str]], str]) -> str:
    """`pattern` is matched on its own, so its groups count from 1."""
    inner = re.compile(pattern)
    pieces, done = [], 0
    for span in re.finditer(_CODE_SPAN, prose, re.DOTALL):
        pieces += [inner.sub(replace, prose[done : span.start()]), span[0]]
        done = span.end()
    return "".join([*pieces, inner.sub(replace, prose[done:])])


def _without_comments(prose: str) -> str:
    pieces, done, at = [], 0, 0
    search = re.compile(f"{_CODE_SPAN}|<!--", re.DOTALL).search
    while found := search(prose, at):
        at = found.end()
        if found[0] == "<!--":
            end = prose.find("-->", at)
            if end < 0:
                break
            pieces.append(prose[done : found.start()])
            done = at = end + 3
    return "".join([*pieces, prose[done:]])


def _tidied(prose: str) -> str:
    lines = [line.rstrip() for line in _without_comments(prose).split("\n")]
    prose = "\n".join(line for index, line in enumerate(lines) if line or not index or lines[index - 1])
    return _outside_code_spans(prose, r"(?<=\S)[ \t]{2,}+", lambda _: " ")


def minified(text: str) -> str:
    """Without comments, and with single spaces and single blank lines. Indentation stays."""
    return "\n".join(run if is_code else _tidied(run) for is_code, run in blocks(text)).strip("\n") + "\n"


def flattened(text: str, name: str) -> str:
    """The prose on one line, in pieces between bars; code keeps its own lines."""
    pieces = [f"[SKILL:{name}]"]
    for is_code, run in blocks(text):
        if is_code:
            pieces.append("\n" + run.strip("\n") + "\n")
            continue
        prose = _outside_code_spans(_tidied(run), _LINK, lambda link: link[1])
        prose = _outside_code_spans(prose, _EMPHASIS, lambda emphasis: emphasis[2])
        lines = (line.strip() for line in prose.split("\n"))
        pieces += [_flat_line(line) for line in lines if line and not _RULE.fullmatch(line)]
    return "|".join([*pieces, "[END]"]) + "\n"


def _flat_line(line: str) -> str:
    if heading := _HEADING.fullmatch(line):
        return "[" + _outside_code_spans(heading[1], r".+", lambda words: words[0].upper()) + "]"
    return line[2:] if line.startswith(("- ", "* ", "+ ")) else line


def opening(text: str) -> str:
    """The prose between the title and the first section, on one line and cut at a word."""
    prose = "\n".join(_without_comments(run) for is_code, run in blocks(text) if not is_code).strip()
    lines = prose.split("\n")[prose.startswith("# ") :]
    end = next((index for index, line in enumerate(lines) if line.startswith("##")), len(lines))
    words = " ".join(" ".join(lines[:end]).split())
    if len(words) <= SUMMARY_CHARACTERS:
        return words
    return (words[:SUMMARY_CHARACTERS].rpartition(" ")[0] or words[: SUMMARY_CHARACTERS - 1]) + "…"


def with_project_links(text: str, folder: str) -> str:
    """Cursor's `](mdc:PATH)` as a path from the project's root. `folder` leads to the rule's own root."""

    def relinked(prose: str) -> str:
        return _outside_code_spans(prose, r"\]\(mdc:(?:(https?:)/*|\.?/)?", lambda link: target(link[1]))

    def target(scheme: str | None) -> str:
        return f"]({scheme}//" if scheme else f"]({folder}"

    return "\n".join(run if is_code else relinked(run) for is_code, run in blocks(text))
