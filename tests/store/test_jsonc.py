"""The reader and the editor share one grammar, and an edit keeps the meaning of what is around it."""

import pytest

from kload.setup import jsonedit
from kload.setup.undo import FileBefore
from kload.store import jsontext
from kload.store.jsonc import JsoncError, Tree


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": "b // c", /* "d": 1, */ "e": "/*",}', {"a": "b // c", "e": "/*"}),
        ("[1, // it's 5\" wide\n 2, /* ] */ ]", [1, 2]),
        ('["a,]", "\\"//", // c\r\n]', ["a,]", '"//']),
        ('["“a”", /* “ */ "b"]', ["“a”", "b"]),
    ],
)
def test_both_read_the_same(text, value):
    tree = Tree(text)
    assert jsontext.loads_jsonc(text) == tree.data(tree.root) == value


@pytest.mark.parametrize("text", ["{“a”: 1}", '{"a":\u00a01}', '{"a": 1} /* never closed'])
def test_what_no_host_reads_is_read_but_not_edited(text):
    assert jsontext.loads_jsonc(text) == {"a": 1}
    with pytest.raises(JsoncError, match="not valid JSON"):
        Tree(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"a": 1, // note\n"kload": 2}', '{"a": 1 // note\n}'),
        ('{ // note\n"kload": 2, "a": 1}', '{ // note\n "a": 1}'),
        ('{"a": 1, // note\n"kload": 2\n}', '{"a": 1 // note\n}'),
    ],
)
def test_a_removal_never_pulls_text_into_a_line_comment(text, expected):
    assert jsonedit.remove_member(text, ("kload",), FileBefore()) == expected
