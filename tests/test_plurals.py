"""No message says "1 lines": a count goes through `counted`, unless it is listed here as never being 1."""

import ast
import re
from itertools import pairwise
from pathlib import Path

import kload
from kload.store.text import counted

PACKAGE = Path(kload.__file__).parent
# What is counted where no format or `len` shows that a value is a number.
UNITS = "lines|bytes|tokens|characters|words|times|seconds|sessions|commits|findings|failures|errors|warnings"
PLURAL = r" (?:more |older |other |past )?(?!(?:this|does|was|has|its)\b)([a-z]+[a-rt-z]s)\b(?!=)"
# By file: values that are a limit, are over one, measure a long text, or have a branch for 1.
NEVER_ONE = {
    "check/sizes.py": ("size", "len(page.data)", "total", "lines", "words"),
    "cli/streams.py": ("limit",),
    "engine/evidence.py": ("len(seen)",),
    "engine/load_report.py": ("len(names)",),
    "explain/compliance.py": ("count",),
    "hook.py": ("seconds",),
    "hosts/flaws.py": ("length",),
    "store/files.py": ("max(size, info.st_size)",),
    "vault/automemory.py": ("max_bytes", "max_lines"),
    "vault/journal/__init__.py": ("len(data)",),
    "vault/session.py": ("size",),
    "verify/recording.py": ("len(self.text)",),
    "verify/samples.py": ("found.size",),
    "verify/scenarios.py": ("len(document.text.encode())", "match.size", "len(volumes)"),
    "history.html": ("{{ usage.contexts|number }}",),
}


def bare_counts(source):
    """Each value in an f-string that is followed by a plural, and is no constant."""
    for node in ast.walk(ast.parse(source)):
        pieces = node.values if isinstance(node, ast.JoinedStr) else []
        for value, after in pairwise(pieces):
            if not (isinstance(value, ast.FormattedValue) and isinstance(after, ast.Constant)):
                continue
            plural = re.match(PLURAL, after.value)
            expression = ast.unparse(value.value)
            if not plural or expression.split(".")[-1].isupper():
                continue
            has_commas = value.format_spec and "," in ast.unparse(value.format_spec)
            is_number = has_commas or re.search(r"\b(len|sum)\(|count\b|number|total", expression)
            if (is_number and not expression.startswith("counted(")) or re.fullmatch(UNITS, plural[1]):
                yield expression


def test_counted():
    assert [counted(number, "line") for number in (0, 1, 1200)] == ["0 lines", "1 line", "1,200 lines"]
    assert [counted(number, "copy", "copies") for number in (1, 2)] == ["1 copy", "2 copies"]


def test_the_search_finds_a_bare_count():
    source = """f"{n} lines, {len(x)} more hosts, {y:,} rules, {MOST} files, {counted(z, 'rule')} fires" """
    assert list(bare_counts(source)) == ["n", "len(x)", "y"]


def test_no_count_in_the_code_can_be_one_before_a_plural():
    found = []
    for file in PACKAGE.rglob("*.py"):
        name = file.relative_to(PACKAGE).as_posix()
        counts = bare_counts(file.read_text(encoding="utf-8"))
        found += [(name, each) for each in counts if each not in NEVER_ONE.get(name, ())]
    assert not found


def test_nor_can_one_in_the_report():
    in_template = r"\{\{[^{}]*\|(?:number|tokens|length) *\}\}"
    in_script = r"\$\{(?:(?:number|tokens)\([^{}]*|[^{}]*\.length)\}"
    found = []
    for file in (PACKAGE / "assets" / "report").iterdir():
        counts = re.findall(f"({in_template}|{in_script}){PLURAL}", file.read_text(encoding="utf-8"))
        found += [(file.name, each) for each, _ in counts if each not in NEVER_ONE.get(file.name, ())]
    assert not found
