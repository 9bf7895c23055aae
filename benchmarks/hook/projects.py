"""Generated projects of a given size, the same on every run."""

import json
import random
import subprocess
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
_WORDS = ["".join(random.Random(n).choices(_SYLLABLES, k=3)) for n in range(20_000)]
_ZIPF = list(accumulate(1 / (rank + 30) for rank in range(len(_WORDS))))
_FILES_PER_FOLDER = 100


@dataclass(frozen=True)
class Size:
    agents: int = 0
    rules: int = 0
    always_rules: int = 0
    files: int = 0
    notes: int = 0
    command_rules: int = 0
    bridged_rules: int = 0  # in Claude Code's and Cursor's folders, by turns

    def times(self, factor: int) -> "Size":
        return Size(*(count * factor for count in vars(self).values()))

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in vars(self).items() if count)


def words(seed: object, count: int) -> list[str]:
    """Made-up words, as unevenly common as a language's."""
    return random.Random(str(seed)).choices(_WORDS, cum_weights=_ZIPF, k=count)


def note_words(number: int) -> list[str]:
    return words(("note", number), 150)


def build(root: Path, size: Size) -> Path:
    if root.exists():
        return root
    subprocess.run(["git", "init", "--quiet", root], check=True)
    config = {"inject": True}
    if size.bridged_rules:
        config["ruleSources"] = ["claude", "cursor", "agents-md"]
        _write(root / "AGENTS.md", _text("agents", 1000))
        _write(root / "CLAUDE.md", "@AGENTS.md\n")
    if size != Size(files=size.files):
        _write(root / ".claude/kload.json", json.dumps(config))
    for number in range(size.always_rules):
        _write(
            root / f".claude/knowledge/always-{number}.md", "---\nalways: true\n---\n" + _text(number, 100)
        )
    for number in range(size.bridged_rules):
        path, key = f".claude/rules/claude-{number}.md", "paths"
        if number % 2:
            path, key = f".cursor/rules/cursor-{number}.mdc", "globs"
        _write(root / path, f"---\n{key}: src/m{number}/**\n---\n" + _text(number, 150))
    for number in range(3 if size.agents else 0):
        _write(root / f".claude/knowledge/declared-{number}.md", _text(("declared", number), 340))
    for number in range(size.agents):
        declared = "knowledge_files: [declared-0.md, declared-1.md, declared-2.md]\n" * (number % 10 == 0)
        head = (
            f"---\nname: agent-{number}\ndescription: Does job {number}.\ntools: Read, Grep\n{declared}---\n"
        )
        _write(
            root / f".claude/agents/group-{number % 10}/{number}.md", head + _text(("agent", number), 1000)
        )
    for number in range(size.rules):
        trigger = f"keywords: [topic{number}]" if number % 4 == 3 else f"paths: ['src/m{number}/**/*.py']"
        _write(root / f".claude/knowledge/rule-{number}.md", f"---\n{trigger}\n---\n" + _text(number, 150))
    for number in range(size.command_rules):
        head = f"commands: [git verb{number}, tool{number} apply]\nchanged: ['src/**/*.py']\n"
        head += f"requires: [make check{number}, [uv run pytest, tox]]"
        _write(root / f".claude/knowledge/step-{number}.md", f"---\n{head}\n---\n" + _text(number, 150))
    for folder in range(size.files // _FILES_PER_FOLDER):
        (root / f"src/m{folder}").mkdir(parents=True)
        for number in range(_FILES_PER_FOLDER):
            (root / f"src/m{folder}/f{number}.py").touch()
    for number in range(size.notes):
        text = f"# Note {number}\n\n{' '.join(note_words(number))}\n"
        _write(root / f".knowledge/topic-{number % 20}/note-{number}.md", text)
    return root


def _text(seed: object, count: int) -> str:
    chosen = words(seed, count)
    return "".join(" ".join(chosen[start : start + 10]) + ".\n" for start in range(0, count, 10))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
