"""Files in any usual encoding read alike, at any size, and other files get a clear message."""

import gzip
import json
import sys

import pytest

from kload.store import files
from tests.samples import declare

# Left to itself, the library misreads or refuses most of the short ones.
TEXTS = {
    "one letter": "a",
    "one accent": "é",
    "prose": "Café – “yes”, for 5 €\n",
    "signs": "½¼¾×÷¤¦¨¬¯",
    "table": "|---|---|\n| ± | § |\n",
    "names a charset": '<meta charset="koi8-r"> café\n',
    "large": "Read the rule first.\n" * 600_000 + "Voilà.\n",
}
UNICODE = ("utf-8", "utf-16-le", "utf-16-be")
SAVED_AS = [
    *((codec, "") for codec in (*UNICODE, "cp1252")),
    *((codec, "\ufeff") for codec in (*UNICODE, "utf-32-le", "utf-32-be")),
]
BINARY = "is binary, not text"
DAMAGED = "is not text in UTF-8, UTF-16 or cp1252; save it as UTF-8"
NOT_TEXT = {
    "every byte": (bytes(range(256)), BINARY),
    "zeros": (bytes(1000), BINARY),
    "gzip": (gzip.compress(b"text" * 100, mtime=0), BINARY),
    "PDF": (b"%PDF-1.4\ntext", BINARY),
    "control bytes": (b"caf\xe9\x01\x02", BINARY),
    "UTF-8 with a zero": (b"a line\0of text.", BINARY),
    "UTF-32 with no BOM": ("text".encode("utf-32-le"), BINARY),
    "cut UTF-16 with no BOM": ("text".encode("utf-16-le")[:-1], BINARY),
    "cut UTF-16": ("規則".encode("utf-16")[:-1], DAMAGED),
    "cut UTF-8": ("café é".encode()[:-1], DAMAGED),
    "a byte that cp1252 lacks": (b"caf\xe9 \x81", DAMAGED),
    "the same, late in a large file": (b"caf\xe9 " * 2_500_000 + b"\x81 ", DAMAGED),
}


@pytest.mark.parametrize(("codec", "bom"), SAVED_AS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_is_read_and_written_back_as_it_was_saved(name, codec, bom):
    data = (bom + TEXTS[name]).encode(codec)
    file = files.decode_file(data)
    assert file.text == TEXTS[name]
    assert file.encode_alike(file.text + "!") == data + "!".encode(codec)


def test_cp1252_after_the_bom_of_utf8():
    assert files.decode(b"\xef\xbb\xbfcaf\xe9") == "café"


def test_a_text_that_cp1252_cannot_spell_is_written_in_utf8():
    assert files.decode_file(b"caf\xe9").encode_alike("café 規則") == "café 規則".encode()


@pytest.mark.parametrize("name", NOT_TEXT)
def test_what_is_not_text_is_refused(name):
    data, message = NOT_TEXT[name]
    with pytest.raises(files.Unreadable) as caught:
        files.decode(data)
    assert str(caught.value) == message


@pytest.mark.parametrize(
    ("codec", "needs_library"), [("utf-8", False), ("utf-8-sig", False), ("cp1252", True)]
)
def test_the_launcher_loads_the_library_only_for_a_file_that_needs_it(world, codec, needs_library):
    declare(world, {"a.md": "Café".encode(codec)})
    world.kload("install", "claude")
    launcher = world.home / ".local/share/kload/bin/kload-hook"
    payload = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "a", "agent_type": "rev"}

    done = world.run(sys.executable, "-IS", "-Ximporttime", launcher, "claude", stdin=json.dumps(payload))

    assert "Café" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert ("charset_normalizer" in done.stderr) == needs_library


def test_the_managed_block_joins_a_cp1252_file_in_cp1252(world):
    path = world.write("AGENTS.md", "Déjà vu\n".encode("cp1252"))
    world.write(".claude/knowledge/café.md", "---\nalways: true\n---\nALPHA\n")
    world.kload("init", "--yes", "--block")
    text = path.read_text("cp1252")
    assert text.startswith("Déjà vu\n") and "café.md" in text
