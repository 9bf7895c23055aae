"""Where Claude Code sees an `@PATH`: in what is left as plain text once markdown is parsed."""

from __future__ import annotations

import os

from kload.formats import frontmatter

_MAX_PATH = 1_000
_MOST_NAMES = 2_000
_CLOSING = ".,;:!?)]}/"
_EXTENSIONS = """
    adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv cts cxx dart
    diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl hs htm html hxx
    ini jade java js json jsx kt kts latex less lhs lock log lua make makefile md mjs ml mli mts org patch php
    pl pm properties proto ps1 pug py pyi pyw r rake rb rs rst sass sbt scala scss sh sql svelte swift tex
    text toml ts tsx txt vue xml yaml yml zsh
"""
# As CommonMark has them. The first kind of element runs to its closing tag, and the second to a blank line.
_RAW_TAGS = ("pre", "script", "style", "textarea")
_BLOCK_TAGS = """
    address article aside blockquote body caption center col colgroup dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link main menu nav ol
    option p section summary table tbody td tfoot th thead title tr ul
"""


def named_in(text: str) -> list[str]:
    extensions, names = _EXTENSIONS.split(), []
    for paragraph in _paragraphs(frontmatter.split(text)[1]):
        if "@" not in paragraph:
            continue
        plain = _plain(paragraph)
        if paragraph.startswith("- "):
            plain += " " + paragraph  # the host searches a list item's source too
        for word in plain.replace("\\ ", "\0").split():
            name = word[1:_MAX_PATH].replace("\0", " ").partition("#")[0].rstrip(_CLOSING)
            starts_well = name.startswith(("~/", "/", ".", "_", "-")) or (
                name[:1].isascii() and name[:1].isalnum()
            )
            extension = os.path.splitext(name)[1][1:].lower() if word[0] == "@" and starts_well else None
            if extension == "" or extension in extensions:
                names.append(name)
    return names[:_MOST_NAMES]


# Blocks


def _paragraphs(text: str) -> list[str]:
    """With headings and tables, but without code or HTML. That of a list item starts with a dash."""
    found: list[list[str]] = []
    fence = ""
    html_end: str | None = None  # empty for a blank line
    in_list = is_open = False
    for line in text.split("\n"):
        content, is_item = _without_markers(line)
        is_indented = line.startswith(("    ", "\t"))
        if fence:
            fence = "" if content.startswith(fence) and not content.strip(fence[0]) else fence
            continue
        if html_end is None:
            if content and not is_indented:
                in_list = is_item or (in_list and line[0] == " ")
            if is_indented and not (in_list or is_open):
                continue
            fence, html_end = _fence_of(content), _end_of_html(content, is_open)
        if html_end is not None:
            has_ended = html_end in content.lower() if html_end else not content
            content = content.partition("-->")[2] if html_end == "-->" else ""
            html_end, is_open = None if has_ended else html_end, False
        is_definition = not is_open and content[:1] == "[" and content.partition("]")[2][:1] == ":"
        if fence or is_definition or not content:
            is_open = False
            continue
        is_heading = content[0] == "#" and content.lstrip("#")[:1] == " "
        if is_item or is_heading or not is_open:
            found.append(["- "] if is_item else [])
        found[-1].append(content)
        is_open = not is_heading
    return ["\n".join(lines) for lines in found]


def _without_markers(line: str) -> tuple[str, bool]:
    """Those of quotes and of a list item, and whether it had the latter."""
    content = line.lstrip(" \t>").rstrip()
    marker, _, rest = content.partition(" ")
    is_item = marker in ("-", "*", "+") or (marker[:-1].isdigit() and marker[-1] in ".)")
    return (rest.lstrip() if is_item else content), is_item


def _fence_of(content: str) -> str:
    if not content.startswith(("```", "~~~")):
        return ""
    rest = content.lstrip(content[0])
    return "" if content[0] == "`" and "`" in rest else content[: len(content) - len(rest)]


def _end_of_html(content: str, is_in_paragraph: bool) -> str | None:
    """What ends the block that this line opens; None if it opens none."""
    if content.startswith("<!--"):
        return "-->"
    if not content.startswith("<"):
        return None
    tag, closed, rest = content[1:].partition(">")
    name = tag.strip("/").partition(" ")[0].lower()
    if name in _RAW_TAGS and tag[0] != "/":
        return f"</{name}>"
    is_lone_tag = closed and not rest and name.replace("-", "_").isidentifier()
    return "" if name in _BLOCK_TAGS.split() or (is_lone_tag and not is_in_paragraph) else None


# Within a paragraph


def _plain(text: str) -> str:
    """With a space in place of each piece of markup, as a path starts and ends there too."""
    text = _without_code_spans(text).replace("\\\n", " ")
    text = _without(text, "<!--", "-->")
    first, *rest = text.split("<")
    pieces = [first]
    for piece in rest:
        is_tag = piece.removeprefix("/")[:1].isalpha() and ">" in piece
        pieces.append(" " + piece.partition(">")[2] if is_tag else "<" + piece)
    text = _without_links("".join(pieces))
    for mark in ("**", "__", "*", "_"):
        text = _without_emphasis(text, mark)
    return text


def _without_code_spans(text: str) -> str:
    """A run of backticks opens one, and the next such run closes it."""
    pieces: list[str] = []
    at = 0
    for _ in range(_MOST_NAMES):
        start = end = text.find("`", at)
        if start < 0:
            break
        while text[end : end + 1] == "`":
            end += 1
        closing = text.find(text[start:end], end)
        pieces.append(text[at:end] if closing < 0 else text[at:start] + " ")
        at = end if closing < 0 else closing + end - start
    return "".join(pieces) + text[at:]


def _without(text: str, opening: str, closing: str) -> str:
    first, *rest = text.split(opening)
    return " ".join([first, *(piece.split(closing, 1)[-1] for piece in rest)])


def _without_links(text: str) -> str:
    """A link's text stays. An image's does not."""
    first, *rest = text.split("[")
    pieces = [first]
    for piece in rest:
        label, _, target = piece.partition("](")
        if ")" not in target:
            pieces.append("[" + piece)
        else:
            pieces.append(f" {'' if pieces[-1].endswith('!') else label} {target.partition(')')[2]}")
    return "".join(pieces)


def _without_emphasis(text: str, mark: str) -> str:
    pieces = text.split(mark)
    joints = [mark] * (len(pieces) - 1)
    opened = None
    for index in range(len(joints)):
        before, after = pieces[index][-1:], pieces[index + 1][:1]
        # An underscore within a word is none.
        if opened is not None and before.strip() and not (mark[0] == "_" and after.isalnum()):
            joints[opened] = joints[index] = " "
            opened = None
        elif after.strip() and not (mark[0] == "_" and before.isalnum()):
            opened = index
    return "".join(piece + joint for piece, joint in zip(pieces, [*joints, ""], strict=True))
