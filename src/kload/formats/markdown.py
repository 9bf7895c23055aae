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
_CURSOR_LINK = r"\]\(mdc:(?:(https?:)/*|\.?/)?"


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
    open_fence = None
    in_pre = in_comment = in_indented = False
    for line in lines:
        fence = _FENCE.fullmatch(line)
        if open_fence:
            if fence and _closes(fence, open_fence):
                open_fence = None
            yield True, line
        elif in_pre or (not in_comment and line.lstrip().lower().startswith("<pre")):
            in_pre = "</pre>" not in line.lower()
            yield True, line
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
            in_indented = False
            yield False, line
        elif fence:
            open_fence = fence
            yield True, line
        else:
            if line.strip():
                in_indented = bool(_INDENTED.match(line))
            yield in_indented, line


def _closes(fence: re.Match[str], open_fence: re.Match[str]) -> bool:
    indent, marks, rest = fence.groups()
    open_indent, open_marks, _ = open_fence.groups()
    if not marks.startswith(open_marks) or (indent + rest).strip(" \t>"):
        return False
    return len(indent.expandtabs(4)) < len(open_indent.expandtabs(4)) + 4


def _outside_code_spans(prose: str, pattern: str, replace: Callable[[re.Match[str]], str]) -> str:
    """`re.sub` on all that is not between backticks."""
    compiled = re.compile(pattern)
    pieces = []
    done = 0
    for span in re.finditer(_CODE_SPAN, prose, re.DOTALL):
        pieces.append(compiled.sub(replace, prose[done : span.start()]))
        pieces.append(span[0])
        done = span.end()
    pieces.append(compiled.sub(replace, prose[done:]))
    return "".join(pieces)


def _without_comments(prose: str) -> str:
    span_or_comment = re.compile(f"{_CODE_SPAN}|<!--", re.DOTALL)
    pieces = []
    done = 0
    found = span_or_comment.search(prose)
    while found:
        at = found.end()
        if found[0] == "<!--":
            end = prose.find("-->", at)
            if end < 0:
                break
            pieces.append(prose[done : found.start()])
            done = at = end + len("-->")
        found = span_or_comment.search(prose, at)
    pieces.append(prose[done:])
    return "".join(pieces)


def _tidied(prose: str) -> str:
    lines: list[str] = []
    for line in _without_comments(prose).split("\n"):
        follows_blank = lines and not lines[-1]
        if line.strip() or not follows_blank:
            lines.append(line.rstrip())
    return _outside_code_spans("\n".join(lines), r"(?<=\S)[ \t]{2,}+", lambda _: " ")


def _with_prose_changed(text: str, change: Callable[[str], str]) -> str:
    runs = []
    for is_code, run in blocks(text):
        runs.append(run if is_code else change(run))
    return "\n".join(runs)


def minified(text: str) -> str:
    """Without comments, and with single spaces and single blank lines. Indentation stays."""
    return _with_prose_changed(text, _tidied).strip("\n") + "\n"


def flattened(text: str, name: str) -> str:
    """The prose on one line, in pieces between bars; code keeps its own lines."""
    pieces = [f"[SKILL:{name}]"]
    for is_code, run in blocks(text):
        if is_code:
            pieces.append("\n" + run.strip("\n") + "\n")
            continue
        prose = _outside_code_spans(_tidied(run), _LINK, lambda link: link[1])
        prose = _outside_code_spans(prose, _EMPHASIS, lambda emphasis: emphasis[2])
        for line in map(str.strip, prose.split("\n")):
            if line and not _RULE.fullmatch(line):
                pieces.append(_flat_line(line))
    pieces.append("[END]")
    return "|".join(pieces) + "\n"


def _flat_line(line: str) -> str:
    heading = _HEADING.fullmatch(line)
    if heading:
        title = _outside_code_spans(heading[1], r".+", lambda words: words[0].upper())
        return f"[{title}]"
    if line.startswith(("- ", "* ", "+ ")):
        return line[2:]
    return line


def opening(text: str) -> str:
    """The prose between the title and the first section, on one line and cut at a word."""
    runs = [_without_comments(run) for is_code, run in blocks(text) if not is_code]
    lines = "\n".join(runs).strip().split("\n")
    if lines[0].startswith("# "):
        del lines[0]
    words = []
    for line in lines:
        if line.startswith("##"):
            break
        words += line.split()
    summary = " ".join(words)
    if len(summary) <= SUMMARY_CHARACTERS:
        return summary
    whole_words = summary[:SUMMARY_CHARACTERS].rpartition(" ")[0]
    return (whole_words or summary[: SUMMARY_CHARACTERS - 1]) + "…"


def with_project_links(text: str, folder: str) -> str:
    """Cursor's `](mdc:PATH)` as a path from the project's root. `folder` leads to the rule's own root."""

    def relinked(link: re.Match[str]) -> str:
        scheme = link[1]
        return f"]({scheme}//" if scheme else f"]({folder}"

    return _with_prose_changed(text, lambda prose: _outside_code_spans(prose, _CURSOR_LINK, relinked))
