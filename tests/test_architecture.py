"""What ARCHITECTURE.md promises of the source."""

import ast
import graphlib
import re
from collections import Counter
from pathlib import Path

import kload

PACKAGE = Path(kload.__file__).parent
ROOT = Path(__file__).parents[1]

# Every import inside a function, by the reason for it: the importing module, and what it imports.
SEAMS = {
    "a broken module must be logged, not fatal": {"hook": "*"},
    "a private name of CPython may be absent": {"store.cpython": "*"},
    "this command is the one that plans": {"engine.commit": "engine.respond"},
    "the project has none of our files": {"hosts.claude": "engine.no_files"},
    "a program may have left out the user's settings": {"hosts.claude": "project.command_line"},
    "the project has rules": {"engine.sources": "rules.source", "engine.read": "rules rules.triggers"},
    "a rule comes at a command or at the finish": {
        "engine.respond": "rules.work",
        "engine.sources": "rules.requirements",
    },
    "a rule fired": {
        "rules.source": "rules.select",
        "rules.requirements": "formats.frontmatter rules.native rules.select",
    },
    "the host may load a rule by itself": {
        "rules.select": "formats.imports rules.native",
        "engine.decide": "engine.assumptions",
        "hosts.cursor.loading": "project.gitignore",
    },
    "text went with a tool call that may have failed": {"engine.respond": "engine.carriers"},
    "a rule is listed by name": {"rules.source": "rules.listed_files", "rules.select": "rules.listed_files"},
    "something is due": {
        "engine.decide": "engine.deliver",
        "engine.respond": "engine.load_report",
        "engine.subagents": "engine.deliver engine.read",
        "vault.associations": "vault.index vault.ranking",
        "vault.continuity": "vault.journal",
    },
    "an agent or skill is launched or named": {
        "engine.respond": "engine.subagents",
        "engine.load_report": "declared.source engine.forecast",
        "hosts.grok.loading": "declared.definitions",
    },
    "a context starts, or a cited file is touched": {"vault.cited": "vault.citing"},
    "a context starts, or a skill loads": {"engine.sources": "declared.source"},
    "a name may be a plugin's": {"declared.source": "declared.plugin_contents declared.plugins"},
    "the project states a least version": {"project": "project.release"},
    "a command has planned, and leaves markers": {"hosts.gemini": "hosts.gemini.silent_step"},
    "a cache miss": {
        "codemap": "codemap.lenient",
        "declared.definitions": "declared.declarations",
        "formats.frontmatter": "formats.yamldata",
        "rules.index": "rules.headers rules.listed",
        "rules.listed_files": "formats.dependencies",
        "vault.index": "vault.indexing",
    },
    "unusual input": {
        "declared.plugins": "tempfile",
        "engine.context": "engine.context_version_1",
        "engine.message": "formats.mentions",
        "engine.read": "formats.markdown",
        "formats.commands": "formats.shellwords",
        "formats.keywords": "unicodedata",
        "hosts.codex.settings": "tomllib",
        "hosts.hostfiles": "tomllib",
        "hosts.translation": "fnmatch",
        "hosts.other_tools": "hosts.shell urllib.parse",
        "hosts.shell": "hosts.git_reads",
        "project.command_line": "subprocess",
        "store.files": "charset_normalizer",
        "store.jsontext": "json store.jsonc",
        "store.text": "difflib re unicodedata",
        "vault.channels": "re",
        "vault.source": "vault.channels vault.journal",
        "vault.words": "re unicodedata",
    },
    "a host's rare event": {
        "hosts.codex": "hosts.codex.agent_files hosts.codex.denials",
        "hosts.opencode": "hosts.opencode.questions",
    },
    "a chore has work to do": {
        "chores.analytics": "engine.ledger_reading json",
        "chores.bridge": "vault.automemory",
        "chores.checkpoint": "vault.checkpoint",
        "chores.drift": "hosts.generated",
        "chores.prune": "store.ownership",
        "chores.recovery": "store.secrets",
    },
    "only a command needs it, never the hook": {
        "hosts.gemini.transcript": "hosts.jsonlines",
        "hosts.grok.transcript": "glob",
        "rules.source": "rules.inventory",
        "vault.journal": "vault.journal.author",
        "vault.source": "vault.editorial",
    },
    "a slow or optional library": {
        "cli.mcp": "*",
        "cli.vault.searching": "rich.console rich.progress",
        "vault.embedding": "*",
        "vault.search": "vault.hybrid",
    },
}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix("__init__").rstrip(".")


TREES = {name_of(path): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}


def imported_in(node):
    found = set()
    for each in ast.walk(node):
        if isinstance(each, ast.Import):
            found.update(alias.name for alias in each.names)
        elif isinstance(each, ast.ImportFrom):
            package = re.sub(r"^kload\.?", "", each.module)
            for alias in each.names:
                module = f"{package}.{alias.name}".lstrip(".")
                found.add(module if module in TREES else package)
    return found


def test_no_import_circle_even_through_functions_or_annotations():
    graph = {name: imported_in(tree) & TREES.keys() for name, tree in TREES.items()}
    assert "model" in graph["engine.decide"]
    graphlib.TopologicalSorter(graph).prepare()


def test_imports_inside_functions_are_at_the_named_seams():
    named = set()
    for seam in SEAMS.values():
        for module, targets in seam.items():
            named.update((module, target) for target in targets.split())
    found = set()
    for module, tree in TREES.items():
        for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
            for target in imported_in(function):
                found.add((module, "*" if (module, "*") in named else target))
    assert (found - named, named - found) == (set(), set())


def test_a_context_changes_only_through_its_own_methods():
    for path in PACKAGE.rglob("*.py"):
        if path != PACKAGE / "engine/context.py":
            assert not re.search(r"\b(context|stored|handover)\.replace\(", path.read_text("utf-8")), path


def test_no_two_public_classes_share_a_name():
    names = Counter()
    for tree in TREES.values():
        names.update(
            node.name for node in tree.body if isinstance(node, ast.ClassDef) and node.name[0] != "_"
        )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_page_names_files_that_exist():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "ARCHITECTURE.md").read_text("utf-8"))
    places = (ROOT, PACKAGE, PACKAGE / "hosts/codex", PACKAGE / "hosts/gemini", PACKAGE / "hosts/cursor")
    assert len(named) > 30
    assert [
        name for name in named if "NAME" not in name and not any((p / name).exists() for p in places)
    ] == []
