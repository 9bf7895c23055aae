import pytest

from kload.hosts import frames
from kload.store.text import sha256

FRAMED = (
    "<!-- KLOAD BEGIN a b.md sha256=f00 bytes=400 -->\n"
    + "x" * 399
    + "\n<!-- KLOAD END a b.md sha256=f00 -->\n"
)


@pytest.mark.parametrize("text", [FRAMED, FRAMED.replace("<", "&lt;").replace(">", "&gt;")])
def test_a_whole_file_is_found_escaped_or_not(text):
    assert frames.intact(["other", f"result\n{text}"]) == {"f00"}


@pytest.mark.parametrize("text", [FRAMED[:200], FRAMED[200:], f"{FRAMED[:100]} [cut] {FRAMED[-100:]}"])
def test_a_cut_one_is_not(text):
    assert not frames.intact([text])


def test_each_whole_line_of_a_list_is_found():
    text = "<!-- KLOAD BEGIN list -->\n- a: Use <b>: always.\n- b: Cut sh"
    for form in (text, text.replace("<", "&lt;").replace(">", "&gt;")):
        found = frames.intact([form])
        assert sha256("Use <b>: always.\n") in found and sha256("Cut short.\n") not in found
