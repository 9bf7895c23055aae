import random

import pytest
from markdown_it import MarkdownIt

from kload.formats import markdown

_BLOCKS = [
    "# Title  `a  b`",
    "Some   **bold**  text  <!-- c --> `x  <!-- y -->  **z**`",
    "<!--\n```\nhidden\n-->",
    "```py\nif a:\n        b  = 1\n\n\n# <!-- c -->\n```",
    "````md\n```\nx   y\n```\n- a  b\n````",
    "~~~make\nall:\n\tcc  a.c  \n~~~",
    "    indented   code\n\n\n    - more   of it",
    "- item\n  ```\n  a   b\n  ```\n- next   item",
    "1. ```\n   a   **b**\n   ```",
    "> ```\n> quoted   code\n> ```",
    "| a   | b |\n|---|---|\n| `c  d` | e |",
]


def code_of(text):
    tokens = MarkdownIt().parse(text)
    spans = [child for token in tokens for child in token.children or () if child.type == "code_inline"]
    return [t.content for t in tokens if t.type in ("fence", "code_block")], [span.content for span in spans]


def test_code_is_what_a_markdown_parser_finds_before_and_after():
    pick = random.Random(1)
    for _ in range(300):
        text = "\n\n\ntext\n\n".join(pick.choices(_BLOCKS, k=4)) + "\n"
        blocks, spans = code_of(text)
        assert code_of(markdown.minified(text)) == (blocks, spans), text
        flat = markdown.flattened(text, "x")
        assert all(line in flat for block in blocks for line in block.splitlines()), text
        assert all(span in flat for span in spans), text


def test_flattening():
    text = "# API rules\n\n**Must**: use [REST](http://x.test)\n\n---\n"
    text += "- src/*.py and lib/*.ts\n- __init__.py 2 * 3 * 4"
    expected = "[SKILL:api]|[API RULES]|Must: use REST|src/*.py and lib/*.ts|__init__.py 2 * 3 * 4|[END]\n"
    assert markdown.flattened(text, "api") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# T\n\nOne\ntwo.\n```\ncode\n```\n## S\nno", "One two."),
        ("# T\n## S\nno", ""),
        ("word " * 200, "word " * 99 + "word…"),
    ],
)
def test_opening(text, expected):
    assert markdown.opening(text) == expected
