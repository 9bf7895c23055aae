"""A project with a file of every format, saved as people save files, reads like the clean one."""

import re

import pytest

from tests.robustness import forked

FILES = {
    ".claude/kload.json": '{\n  "inject": true,\n  "ruleSources": ["claude", "cursor", "copilot"]\n}\n',
    ".claude/agents/rev.md": '---\nname: "rev"\nskills: ["sk"]\nknowledge_files:\n  - "é.md"\n---\nBody.\n',
    ".claude/skills/sk/SKILL.md": '---\nname: "sk"\nknowledge_files: ["b.md"]\n---\nSkill é.\n',
    ".claude/knowledge/é.md": "Declared é.\n",
    ".claude/knowledge/b.md": "Preloaded é.\n",
    ".claude/knowledge/rule.md": '---\nkeywords:\n  - "pélican"\n---\nKeyed é.\n',
    ".claude/rules/a.md": '---\npaths: ["db/**"]\n---\nClaude é.\n',
    ".cursor/rules/a.mdc": '---\nglobs: ["db/**"]\n---\nCursor é.\n',
    ".github/instructions/a.instructions.md": '---\napplyTo: "db/**"\n---\nCopilot é.\n',
    "CLAUDE.md": "Root é.\n",
    "preload-skills.json": '{\n  "conditionalSkills": [\n'
    '    {"skill": "sk", "if": {"packageHasDependency": ["x"]}}\n  ]\n}\n',
    "package.json": '{\n  "dependencies": {"x": "1"}\n}\n',
    "llms.txt": '# é\n> knowledge: "map.yaml"\n',
    "map.yaml": 'project: "p"\nunits:\n  - id: "a"\n    path: "é.md"\n'
    '    intent: "Map é"\n    triggers: ["x"]\n',
    ".knowledge/config.json": '{\n  "extra_dirs": ["notés"]\n}\n',
    "notés/a.md": '---\ndescription: "Noted é"\n---\n# Pélican queue lease\n',
    ".knowledge/journal/a.json": '{\n  "version": 1,\n  "id": "abcdefgh",\n  "summary": "Why é",\n'
    '  "timestamp": "2026-01-01T00:00:00Z",\n  "tags": ["t"]\n}\n',
}
ARRIVING = "Declared Preloaded Keyed Claude Cursor Copilot Root Skill Map Noted"


def in_json(change):
    return lambda text: (change(text) if text.startswith("{") else text).encode()


FORMS = {
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no BOM": lambda text: text.encode("utf-16-be"),
    "cp1252 and CRLF": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "a BOM and no last newline": lambda text: text.rstrip().encode("utf-8-sig"),
    "curly quotes": lambda text: re.sub(r'"([^"]*)"', r"“\1”", text).encode(),
    "tabs": lambda text: re.sub(r"(?m)^  ", "\t", text).replace(": ", ":\t").encode(),
    "a string for a list": lambda text: re.sub(r'\[("[^"]*")\]|\n  - ("[^"]*")', r" \1\2", text).encode(),
    "comments": in_json(lambda text: "// é\n" + text.replace("\n", " /* é */\n")),
    "trailing commas": in_json(lambda text: re.sub(r"(?=\s*[\]}])(?<=\S)", ",", text)),
}


def reading(world, form):
    for name, text in FILES.items():
        world.write(name, form(text))
    question = ("--host", "codex", "--agent", "rev", "--path", "db/a", "--prompt", "The pélican queue lease?")
    answer = forked.answer(world, "why", *question, "--show")
    entries = forked.answer(world, "journal", "list")["entries"]
    return {
        "documents": [(document["name"], document["status"]) for document in answer["documents"]],
        "words": [word for word in ARRIVING.split() if f"{word} é" in answer["text"]],
        "map": [line for line in answer["text"].splitlines() if "Map é" in line],
        "journal": [(entry["summary"], entry["tags"]) for entry in entries],
        "problems": [p["message"] for p in answer["problems"] if "spaces, not tabs" not in p["message"]],
    }


@pytest.mark.parametrize("form", FORMS)
def test_it_reads_like_the_clean_project(world, form):
    clean = reading(world, str.encode)
    assert clean["words"] == ARRIVING.split() and clean["journal"] and not clean["problems"]

    assert reading(world, FORMS[form]) == clean
