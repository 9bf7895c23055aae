"""The manual is true: its commands run, its links lead somewhere, and it has every key and command.

A fence with `title="PATH"` is written to that file, and the `$` lines of a `console` fence are run, in the
page's order. What the fence shows below a command must be in its output, but for lines that are `…`.
`python -m tests.test_docs` rewrites the command reference.
"""

import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from kload.cli import root
from kload.project import config

CHECKOUT = Path(__file__).parents[1]
PAGES = [*CHECKOUT.glob("*.md"), *sorted(CHECKOUT.glob("docs/**/*.md"))]
REFERENCE = CHECKOUT / "docs/commands.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page, kind):
    return [child for token in parse(page) for child in token.children or () if child.type == kind]


def commands(command=root, parent=None, name="kload"):
    context = click.Context(command, parent, name, terminal_width=100, help_option_names=["-h", "--help"])
    yield context
    for each in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, each), context, each)


def reference():
    sections = [f"## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in commands()]
    exits = "Exit codes: 0 fine, 1 a finding or failure, 2 misuse."
    return "\n".join([f"# Commands\n\nGenerated from `--help`. {exits}\n", *sections])


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```console" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_commands_that_a_page_shows_run(world, page):
    (world.home / ".claude").mkdir()
    for fence in (token for token in parse(page) if token.type == "fence"):
        if title := re.search(r'title="(.+)"', fence.info):
            world.write(title[1], fence.content)
        for block in re.split(r"^\$ ", fence.content, flags=re.M)[1:] if fence.info == "console" else ():
            line, _, shown = block.partition("\n")
            done = world.run("sh", "-c", line)
            said = done.stdout + done.stderr
            assert done.returncode == 0, f"{line}\n{said}"
            # By words, since a page may wrap what a pipe does not.
            for passage in re.split(r"^ *…$", shown, flags=re.M):
                assert " ".join(passage.split()) in " ".join(said.split()), f"{line}\n{said}"


@each_page
def test_links_lead_somewhere(page):
    targets = [link.attrs["href"] for link in inline(page, "link_open")]
    for target in targets + [image.attrs["src"] for image in inline(page, "image")]:
        if "://" not in target:
            name, _, anchor = target.partition("#")
            path = page.parent / name if name else page
            assert path.exists(), target
            headings = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.M) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ]


def test_commands_named_in_the_text_exist_with_their_flags():
    known = {context.command_path: context for context in commands()}
    for page in PAGES:
        for words in (code.content.split() for code in inline(page, "code_inline")):
            if words[:1] == ["kload"] and len(words) > 1 and re.fullmatch(r"[a-z]+", words[1]):
                path = next(" ".join(words[:n]) for n in (4, 3, 2, 1) if " ".join(words[:n]) in known)
                flags = {
                    flag
                    for p in known[path].command.get_params(known[path])
                    for flag in p.opts + p.secondary_opts
                }
                assert path != "kload" and {w for w in words if re.fullmatch(r"--[a-z-]+", w)} <= flags, (
                    page,
                    words,
                )


def test_every_key_and_variable_is_documented():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert [
        name
        for name in [*config.KEYS, *filter(None, (key.variable for key in config.KEYS.values()))]
        if f"`{name}`" not in text
    ] == []


def test_the_command_reference_is_current():
    # In a process of its own, since click keeps the help option of a command that another test has run.
    program = "from tests.test_docs import reference; print(reference(), end='')"
    current = subprocess.check_output([sys.executable, "-Xutf8", "-c", program], cwd=REFERENCE.parents[1])
    assert REFERENCE.read_bytes() == current, "run `python -m tests.test_docs`"


if __name__ == "__main__":
    REFERENCE.write_text(reference(), "utf-8")
