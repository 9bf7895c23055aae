"""Claude Code's reading of `@PATH`. tests/wire/test_claude_loading.py holds these lists against the host."""

import os

import pytest

from kload.formats import imports

# fmt: off
IMPORTING = [
    "@F", "See @F now", "- @F", "1. @F", "> @F", ">@F", "# @F", "| a | b |\n|--|--|\n| @F | x |", "@./F",
    "**@F**", "*@F*", "_@F_", "__@F__", "**a**@F", "**see @F**", "*see @F*, then", "_see @F_", "**@F**:",
    "[@F](u)", "[see @F](u)", "[t](u)@F", "[see @F]", "(see @F)", "a <b>@F</b>", "<b>@F</b>", "@F<br>",
    "<!-- c --> @F", "<!-- c -->@F", "a <!-- open\n\n@F", "`<!--` @F `-->`", "<!--\nc\n-->\n@F",
    "`a`@F", "@F`a`", "a ` b\n\n@F\n\nc ` d", "```\nx\n```\n@F", "```a``` @F", "```a```\n\n@F",
    "a\n    @F", "- a\n\n    @F", "- a\n    - @F", "- **@F**", "- @F: x", "- a `x @F y`", "- a <!-- @F -->",
    "<div>\n\n@F\n\n</div>", "a\n<rules>\n@F\n</rules>", "<rules> @F </rules>", "<pre>\nx\n</pre>\n@F",
    "@F.", "@F,", "@F;", "@F:", "@F!", "@F?", "@F)", "@F]", "@F}", "@F/", "@F).", "@F...", "@F#a", "@F#a.b",
    "@F\\\nx", "a\u00a0@F", "@F\r\nx", "---\na: b\n---\n@F",
]
NOT_IMPORTING = [
    "(@F)", "[@F]", "a@F", "a*@F", "a_@F", "see:@F", "-@F", "@@F", "\\@F", '@"F"', '"@F"', "@ F", "~~@F~~",
    "[t](@F)", "![@F](u)", "[r]: @F", "|a|b|\n|-|-|\n|@F|x|", "---\nx: @F\n---\na",
    "a <!-- @F -->", "<!--\n\n@F\n\n-->", "<!-- open\n@F",
    "`@F`", "a `x @F y`", "``a ` @F``", "a `b\n@F\nc` d", "- a `@F`", "- `cat @F`",
    "```\n@F\n```", "~~~\n@F\n~~~", "````\n```\n@F\n```\n````", "```\n```js\n@F\n```", "> ```\n> @F\n> ```",
    "- a\n  ```\n  @F\n  ```", "- a\n\n  ```\n  @F\n  ```", "- ```\n  @F\n  ```",
    "    @F", "\t@F", "# a\n    @F", "a\n\n    x\n    @F",
    "<div>\n@F\n</div>", "<div> @F </div>", "a\n<div>\n@F", "<details>\n<summary>x</summary>\n@F\n</details>",
    "<rules>\n@F\n</rules>", "<my_rules>\n@F\n</my_rules>", "<pre>\n\n@F\n</pre>",
    "@F's", '@F"', "@F*", "@F>", "@F:3", "@F,x", "@F。", "@F—x",
]
IMPORTED_NAMES = [
    "a b.md", "i/ü.md", "1.md", "-a.md", "_a.md", ".a", "Makefile", "a_b_c.md", "A.MD", "a(b).md", "a@b.md",
    "a.txt", "a.json", "a.py", "a.tsx", "a.java", "a.proto", "a.lock",
]
SKIPPED_NAMES = ["é.md", "(a).md", "pkg/__init__.py", "a.mdc", "a.mdx", "a.markdown", "a.jsonc", "a.png"]
# fmt: on

# Each is a text, the file that it may mean, and whether it does.
CASES = [(text.replace("F", "t.md") + "\n", "t.md", text in IMPORTING) for text in IMPORTING + NOT_IMPORTING]
CASES += [
    ("@" + name.replace(" ", "\\ ") + "\n", name, name in IMPORTED_NAMES)
    for name in IMPORTED_NAMES + SKIPPED_NAMES
]


@pytest.mark.parametrize(("text", "name", "is_imported"), CASES)
def test_a_spelling_is_read_as_the_host_reads_it(text, name, is_imported):
    assert (name in map(os.path.normpath, imports.named_in(text, "claude"))) == is_imported


def followed(path):
    found = imports.followed(str(path), "claude", lambda each: open(each).read())  # noqa: SIM115
    return [os.path.basename(each.path) for each in found]


def test_four_hops_are_followed_and_a_cycle_ends(world):
    for number in range(6):
        world.write(f"{number}.md", f"@0.md @{number + 1}.md @missing.md\n")
    assert followed(world.project / "0.md") == ["1.md", "2.md", "3.md", "4.md"]


def test_a_path_starts_from_where_a_linked_file_really_lies(world):
    world.write("docs/real.md", "@beside.md @at-link.md\n")
    world.write("docs/beside.md", "")
    world.write("at-link.md", "")
    (world.project / "CLAUDE.md").symlink_to("docs/real.md")
    assert followed(world.project / "CLAUDE.md") == ["beside.md"]
