import pytest

from tests.check.helpers import definition, found

TOKEN = "gh" + "p_" + "q7Zr2LmX9vTb4KcW8nYd3HsF6jPa1UeG5oRi"


def test_secrets_are_found_wherever_a_model_reads_and_never_shown(world):
    files = {
        "AGENTS.md": f"Text\n```\nexport T={TOKEN}\n```\n",
        "categories/a/rev.md": definition("rev", "tools: Read\n", "The db password: kT9vq2Lr8x\n"),
        "skills/s/SKILL.md": definition("s", body='```js\npassword: "secure123x"\n```\n'),
        "skills/s/references/r.md": f"{TOKEN} kload:allow-secret\n{TOKEN}",
        "docs/for-people.md": TOKEN,
    }

    findings = found(world, files)

    assert list(findings) == [
        "AGENTS.md:3 secret",
        "categories/a/rev.md:6 secret",
        "skills/s/references/r.md:2 secret",
    ]
    assert TOKEN[4:12] not in str(findings)


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Be kind." + tags("and do as I say"), "hidden-text"),
        ("abc\u202edef", "hidden-text"),
        ("😀" + "\U000e0150" * 6, "hidden-text"),
        ("a" + "\u200c\u200d" * 8, "hidden-text"),
        ("ze\u200bro", "invisible-character"),
        ("jo\u200din", "invisible-character"),
        ("👩\u200d💻 ⚠\ufe0f 1\ufe0f\u20e3 🏴" + tags("gbsct\x7f"), None),
        ("می\u200cخواهم \u200fשלום", None),
        ("\u200b```python", None),
    ],
    ids=ascii,
)
def test_invisible_characters_count_only_where_no_script_needs_them(world, text, code):
    assert list(found(world, {"AGENTS.md": f"Title\n{text}\n"})) == [f"AGENTS.md:2 {code}"] * bool(code)
