import random
import string

import pytest

from kload.store import secrets
from kload.store.text import holds_private_key


def noise(length, alphabet=string.ascii_letters + string.digits):
    """Made at run time, so that no scanner takes this file for a leak."""
    return "".join(random.Random(length).choices(alphabet, k=length))


ARMOUR = "-----BEGIN RSA PRIVATE" + " KEY-----"
LEAKS = [
    ("GitHub token", "use ghp_{} for CI", noise(36)),
    ("Anthropic key", "ANTHROPIC_API_KEY=sk-ant-api03-{}", noise(60)),
    ("AWS access key", "id AKIA{}.", noise(16, string.ascii_uppercase)),
    ("password in a URL", "postgres://app:{}@db.internal/x", noise(14)),
    ("authorization header", "curl -H 'Authorization: Bearer {}'", noise(32)),
    ("password or key", "export DB_PASSWORD={}", "h7" + noise(10)),
    ("password or key", '{{"apiKey": "{}"}}', noise(32)),
    ("password or key", r"{{\"client_secret\": \"{}\"}}", noise(32)),
    ("password or key", "**Password:** `{}`", "h7" + noise(10)),
    ("private key", ARMOUR + "\n{}\n-----END RSA PRIVATE KEY-----", noise(64)),
    ("private key", ARMOUR + r"\n{}\n", noise(64)),
]


@pytest.mark.parametrize(("kind", "form", "value"), LEAKS)
def test_a_secret_is_found_on_its_line_and_hidden(kind, form, value):
    text = f"# Title\r\n\r\n{form.format(value)}\r\n# After"

    assert [(s.line, s.kind) for s in secrets.scan(text)] == [(3, kind)]
    hidden = secrets.redact(text)
    assert value not in hidden and hidden.startswith("# Title") and hidden.endswith("# After")
    assert secrets.scan(hidden) == []


@pytest.mark.parametrize(
    "line",
    [
        "API_KEY=your-api-key-here",
        "token = os.environ['GITHUB_TOKEN']",
        "password: ${DB_PASSWORD}",
        "secret: settings.oauth2_value",
        "The token: short-lived and rotated daily",
        "max_token=100000000",
        "Culture=neutral, PublicKeyToken=b77a5c561934e089",
        "AKIAIOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "postgres://postgres:postgres@localhost/db",
        f"Never paste a {ARMOUR} block.",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        f"ghp_{noise(36)} <!-- kload:allow-secret -->",
    ],
)
def test_talk_about_secrets_is_no_alarm(line):
    assert secrets.scan(line) == []


def test_eager_redaction_also_hides_plain_words():
    assert "swordfish" in secrets.redact("PASSWORD=swordfish")
    assert secrets.redact("PASSWORD=swordfish", eager=True) == "PASSWORD=<REDACTED:PASSWORD_OR_KEY>"


@pytest.mark.parametrize(
    ("between", "is_key"),
    [
        ("\n", True),
        (" ", True),
        ("\\n", True),
        ("\n> ", True),
        ("\nProc-Type: 4,ENCRYPTED\n\n", True),
        ("\n...\n", True),
        ("` starts a key; never commit one, as in ", False),
    ],
)
def test_delivery_and_the_scan_agree_on_what_a_private_key_is(between, is_key):
    text = ARMOUR + between + noise(64)
    assert holds_private_key(text) == is_key
    assert ("private key" in [secret.kind for secret in secrets.scan(text)]) == is_key
