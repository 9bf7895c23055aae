"""What copies of one text have in common, whichever tool wrote them and whichever host passed them on."""

from __future__ import annotations

from kload.formats import frontmatter
from kload.store.text import checksum

_RULE_ENDINGS = (".md", ".mdc", ".cursorrules")


def lines_of(text: str) -> dict[int, str]:
    """The lines that say something, stripped, by their number from 0.

    Left out are the frontmatter, comments that start a line, lines that only import a file, and a title that
    is only a file's name. In fenced code, every line counts.
    """
    body = frontmatter.split(text)[1]
    lines = body.split("\n")
    above = text.count("\n") + 1 - len(lines)
    found: dict[int, str] = {}
    comment: dict[int, str] = {}  # the lines of one that has not ended yet
    fence = ""
    for number, line in enumerate(lines, above):
        line = line.strip()
        if fence and line:
            found[number] = line
            fence = "" if ends_fence(line, fence) else fence
            continue
        if comment or line.startswith("<!--"):
            comment[number] = line
            if "-->" not in line:
                continue
            comment, line = {}, line.partition("-->")[2].strip()
        if line and not _is_import(line) and (found or not _is_file_title(line)):
            found[number] = line
            fence = fence_of(line)
    return found | comment


def fence_of(line: str) -> str:
    """The backticks or tildes with which a stripped line opens a block of code, or nothing."""
    if not line.startswith(("```", "~~~")):
        return ""
    rest = line.lstrip(line[0])
    return "" if line[0] == "`" and "`" in rest else line.removesuffix(rest)


def ends_fence(line: str, fence: str) -> bool:
    return line.startswith(fence) and not line.strip(fence[0])


def _is_import(line: str) -> bool:
    return line[0] == "@" and " " not in line and "(" not in line and ("." in line or "/" in line)


def _is_file_title(line: str) -> bool:
    return line.startswith("# ") and line.lower().endswith(_RULE_ENDINGS) and " " not in line[2:]


def of(text: str) -> str:
    """Those lines as one string, which is `in` that of any text that holds them all in a row.

    Empty for a text that says nothing.
    """
    return joined(lines_of(text))


def joined(lines: dict[int, str]) -> str:
    return "\n" + "\n".join(lines.values()) + "\n" if lines else ""


def key_of(text: str) -> str:
    """Equal for copies. Empty for a text that says nothing."""
    said = of(text)
    return checksum(said) if said else ""
