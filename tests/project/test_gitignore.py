"""Git itself is the judge of what is ignored."""

import random

import pytest

from kload.check.repository import unmuted
from kload.project.gitignore import GitIgnore
from tests.check.helpers import found

FOLDERS = [
    "",
    "src/",
    "src/src/",
    "src/deep/",
    "dist/",
    "data/",
    "data/a/",
    "data/a/b/",
    "pkg/dist/",
    "Dist/",
]
FILES = ["a.ts", "b.gen.ts", "keep.txt", ".gitkeep", "#x", "!y", " z", "w ", "build", "é.log"]
NAMES = [folder + file for folder in FOLDERS for file in FILES]
PATTERNS = [
    *("*", "*/", "/*", "**", "**/", "*.ts", "*.gen.ts", "src", "src/", "/src/", "src/*", "src/**", "src/**/"),
    *("dist", "dist/", "/dist", "**/dist/*", "data/**", "data/**/", "data/**/.gitkeep", "data/*/b", "a/b"),
    *("keep.txt", "keep.txt  ", "dist/keep.txt", "build/", "build", "\\#x", "#x", "\\!y", " z", "w\\ ", "w "),
    *("[ab].ts", "[!a].*", "?.ts", "*.log", "deep/", "**/src/**/*.ts", "a.ts\\", "/", ""),
]


def disagreements(world):
    asked = world.run("git", "check-ignore", "-z", "--stdin", stdin="\0".join(NAMES))
    assert asked.returncode in (0, 1), asked.stderr
    ours = GitIgnore(unmuted(str(world.project), "claude"))
    return set(filter(None, asked.stdout.split("\0"))) ^ set(filter(ours.covers, NAMES))


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": "*.gen.ts\n!src/\n"},
        {".gitignore": "*.gen.ts\n", "src/.gitignore": "!deep/\n"},
        {".gitignore": "dist/\n!dist/keep.txt\n", "dist/.gitignore": "!a.ts\n"},
        {".gitignore": "data/**\n!data/**/\n!data/**/.gitkeep\n"},
        {".gitignore": "*\r\n!*/\r\n!*.ts\r\n"},
        {".git/info/exclude": "*.ts\n", ".gitignore": "!a.ts\n"},
    ],
)
def test_negations(world, files):
    for name, text in files.items():
        world.write(name, text)
    assert disagreements(world) == set()


def test_random_files(world):
    chance = random.Random(0)
    for _ in range(300):
        written = {}
        for name in (".gitignore", "src/.gitignore", "data/.gitignore"):
            lines = chance.sample(PATTERNS, chance.randrange(5))
            written[name] = "".join(f"{chance.choice(['', '', '!'])}{line}\n" for line in lines)
            world.write(name, written[name])
        assert disagreements(world) == set(), written


def test_a_link_to_a_generated_file_is_sound_whatever_folder_is_taken_back(world):
    files = {
        ".gitignore": "*.gen.ts\n!src/\n",
        ".claude/rules/schema.md": "See [it](../../src/schema.gen.ts).\nAnd [this](../../src/gone.ts).\n",
    }
    assert list(found(world, files)) == [".claude/rules/schema.md:2 broken-link"]


def test_a_malformed_or_explosive_line_costs_only_itself(world):
    world.write(".gitignore", "[z-a]\n" + "*a" * 20 + "b\ndist/\n")
    ours = GitIgnore(unmuted(str(world.project), "claude"))
    assert ours.covers("dist/x") and not ours.covers("a" * 200)
