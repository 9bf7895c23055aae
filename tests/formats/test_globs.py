import random
import re

import pytest
from wcmatch import glob as reference

from kload.formats import globs
from kload.rules import Rule
from kload.rules.triggers import PathGlob, keys_of_path

_PIECES = ["a", "b", "ab", ".", ".c", "*", "*", "?", "[ab]", "[!a]", "[a-c]", "{a,b*}", "{a,{b,.c}}", "\\*"]
_NAMES = ["a", "b", "ab", "aab", "a.c", ".c", "b.c", "*", "abab"]


def cases(seed, pieces, count=4_000):
    pick = random.Random(seed)
    for _ in range(count):
        names = ["".join(pick.choices(pieces, k=pick.randint(1, 3))) for _ in range(pick.randint(1, 3))]
        names = ["**" if pick.random() < 0.25 else name for name in names if name.strip(".")] or ["*"]
        yield "/".join(names), pick.choices(_NAMES, k=pick.randint(1, 4))


@pytest.mark.parametrize(("dialect", "flag"), [("rooted", 0), ("floating", reference.MATCHBASE)])
def test_agrees_with_wcmatch(dialect, flag):
    flags = reference.GLOBSTAR | reference.BRACE | reference.DOTGLOB | reference.FORCEUNIX | flag
    matched = 0
    for pattern, names in cases(1, _PIECES, 2_500):
        expected = reference.globmatch("/".join(names), pattern, flags=flags)
        assert globs.covers(pattern, dialect, names) == expected, (pattern, names)
        matched += expected
    assert matched > 200


def test_the_preload_dialect_agrees_with_its_definition():
    meanings = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    for pattern, names in cases(2, ["a", "b", ".c", "*", "?", "a**b", "**.c", "{a,b}", "[a]"]):
        if "***" not in pattern and not re.search(r"[^/]\*\*/", pattern):
            expression = re.sub(r"\*\*/|\*\*|.", lambda m: meanings.get(m[0], re.escape(m[0])), pattern)
            expected = bool(re.fullmatch(expression, "/".join(names)))
            assert globs.covers(pattern, "preload", names) == expected, (pattern, names)


@pytest.mark.parametrize("pattern", ["*.py", "src", "src/", "api", "src/*", "/src/api/a.py", "**/*.PY"])
def test_claude_codes_dialect_is_that_of_gitignore(pattern):
    assert globs.covers(pattern, "ignore", ["src", "api", "a.py"])
    assert not globs.covers(pattern, "ignore", ["lib", "b.js"])


def test_the_index_never_hides_a_match():
    for pattern, names in cases(3, _PIECES):
        if globs.covers(pattern, "floating", names):
            keys = PathGlob(pattern, 1).index_keys(Rule("knowledge", "r", "", "", (), "/"), {"/a": [1]})
            assert keys_of_path(names).intersection(keys), (pattern, names)


def test_patterns_that_make_a_backtracking_matcher_explode_finish():
    assert not globs.covers("*a" * 400 + "*b*", "rooted", ["a" * 900])
    assert not globs.covers("**/a/" * 150 + "b/*", "rooted", ["a"] * 400)
    for pattern in ("{a,b}" * 9, "x" * 1_001):
        with pytest.raises(ValueError, match="than"):
            globs.compile(pattern, "rooted")
