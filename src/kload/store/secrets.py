"""Finding and hiding apparent secrets. A false alarm blocks a commit, so the rules lean to precision."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from kload.record import Record
from kload.store.text import PRIVATE_KEY_PATTERN

ALLOW_MARK = "kload:allow-secret"
_ALLOW_MARKS = (ALLOW_MARK, "gitleaks:allow", "pragma: allowlist secret")


class Secret(Record):
    """Where one is. It never holds the value, so it is safe to show."""

    line: int
    kind: str
    start: int
    end: int


_TOKENS = {
    "AWS access key": r"(?:AKIA|ASIA)[A-Z2-7]{16}\b",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "GitLab token": r"glpat-[\w-]{20,}",
    "Anthropic key": r"sk-ant-[\w-]{20,}",
    "OpenAI key": r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}",
    "xAI key": r"xai-[A-Za-z0-9]{40,}",
    "Google key": r"AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{24,}",
    "Slack token": r"xox[abeprs]-\d[\w-]{15,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "Stripe key": r"[rs]k_live_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "npm token": r"npm_[A-Za-z0-9]{36}",
    "PyPI token": r"pypi-AgE[\w-]{40,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "JSON web token": r"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}",
}
_TOKEN_KINDS = list(_TOKENS)
_ANY_TOKEN = "|".join(f"({pattern})" for pattern in _TOKENS.values())  # one group for each kind
_TOKEN = re.compile(rf"(?:(?<![\w-])|(?<=\\n))(?:{_ANY_TOKEN})", re.ASCII)
_SAMPLE_TOKEN = re.compile(r"example|your[_-]|x{6}", re.IGNORECASE)
_PRIVATE_KEY = re.compile(PRIVATE_KEY_PATTERN)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:([^\s/@]{6,200})@([\w.-]+)")
_HEADER = re.compile(r"\b(?:Bearer|Authorization: (?:Basic|token)) ([\w.~+/-]{16,}=*)", re.ASCII)
_ASSIGNMENT = re.compile(
    r"(?:secret|(?<!publickey)token|passw(?:or)?d|passphrase|credentials?"
    r"|(?:api|access|private|secret|signing)[_ -]?key|_pass|_pwd)"
    r"""(?:\\?["']|[*`]{1,2})?[ \t]{0,8}(?::=|=>|[:=])\*{0,2}[ \t]{0,8}(\\?["'`])?([^\s"'`\\,;]{6,4000}+)""",
    re.IGNORECASE,
)
# How each match of the two slow patterns starts, in lower case. Looking for these first is ten times faster.
_TOKEN_STARTS = (
    b"akia asia ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- xai- aiza ya29. gocspx- xox hooks.slack "
    b"rk_live_ sk_live_ whsec_ npm_ pypi- hf_ sg. eyj"
)
_ASSIGNMENT_STARTS = b"secret token pass credential api access private signing _pass _pwd"
_PLACEHOLDER = re.compile(
    r"example|sample|placeholder|your|change_?-?me|dummy|fake|redacted|test|passw|secret|x{4}|\*{3}|\.{3}|…"
    r"|12345|abcde|0{6}",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"^[$%<{\[(@~/.!]|[(\[{<]|://|^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\W*$|^[A-Z0-9]+(?:_[A-Z0-9]+)+$"
)
_WORDS_OR_NUMBER = re.compile(r"[a-z]+(?:[-_/][a-z]+)+(?:[-_]v?\d{1,4})?\W?|[\d\W]+\w{0,2}")
_LOCAL_HOSTS = re.compile(r"localhost|127\.0\.0\.1|(?:.*\.)?example\.\w+")


def scan(text: str) -> list[Secret]:
    """Apparent secrets, in order. A line that carries `ALLOW_MARK` is passed over."""
    lines = text.split("\n")
    found = []
    for secret in _locate(text, eager=False):
        line = lines[secret.line - 1]
        if not any(mark in line for mark in _ALLOW_MARKS):
            found.append(secret)
    return found


def redact(text: str, *, eager: bool = False) -> str:
    """The text with `<REDACTED:KIND>` for each secret. `eager` also hides plain-looking values."""
    pieces = []
    position = 0
    for secret in _locate(text, eager):
        label = secret.kind.upper().replace(" ", "_")
        pieces += [text[position : secret.start], f"<REDACTED:{label}>"]
        position = secret.end
    return "".join(pieces) + text[position:]


def _locate(text: str, eager: bool) -> Iterator[Secret]:
    """Of candidates that overlap, only the first."""
    line = 1
    last_start = last_end = 0
    for start, end, kind in sorted(_candidates(text, eager), key=lambda candidate: candidate[0]):
        if start >= last_end:
            line += text.count("\n", last_start, start)
            last_start, last_end = start, end
            yield Secret(line, kind, start, end)


def _candidates(text: str, eager: bool) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each."""
    for match in _PRIVATE_KEY.finditer(text):
        yield *match.span(), "private key"
    for match in _matches(_TOKEN, _TOKEN_STARTS, text):
        token = match[0]
        if eager or (_entropy(token) > 3 and not _SAMPLE_TOKEN.search(token)):
            group = match.lastindex or 1
            yield *match.span(), _TOKEN_KINDS[group - 1]
    for match in _URL_PASSWORD.finditer(text):
        password, host = match.groups()
        if eager or (_looks_real(password) and not _LOCAL_HOSTS.fullmatch(host)):
            yield *match.span(1), "password in a URL"
    for match in _HEADER.finditer(text):
        if eager or _looks_real(match[1]):
            yield *match.span(1), "authorization header"
    for match in _matches(_ASSIGNMENT, _ASSIGNMENT_STARTS, text):
        value = match[2]
        if _looks_real(value) or (eager and not value.startswith(("<", "$"))):
            yield *match.span(2), "password or key"


def _matches(pattern: re.Pattern[str], starts: bytes, text: str) -> Iterator[re.Match[str]]:
    """As `pattern.finditer(text)`, where every match begins with one of the words in `starts`."""
    folded = text.encode("ascii", "replace").lower()  # one byte for each character
    positions = []
    for start in starts.split():
        position = folded.find(start)
        while position >= 0:
            positions.append(position)
            position = folded.find(start, position + 1)
    last_end = 0
    for position in sorted(positions):
        if position < last_end:
            continue
        match = pattern.match(text, position)
        if match:
            last_end = match.end()
            yield match


def _looks_real(value: str) -> bool:
    """Random enough for a credential, and neither a placeholder, a word nor code that fetches one."""
    if len(value) < 8 or not value.isascii():
        return False
    if _PLACEHOLDER.search(value) or _CODE.search(value) or _WORDS_OR_NUMBER.fullmatch(value):
        return False
    if _entropy(value) < 2.75:
        return False
    if re.search("[0-9]", value) and re.search("[A-Za-z]", value):
        return True
    case_changes = len(re.findall("[a-z][A-Z]", value))
    return len(value) >= 20 and case_changes * 5 >= len(value)


def _entropy(value: str) -> float:
    """In bits per character."""
    shares = [count / len(value) for count in Counter(value).values()]
    return -sum(share * math.log2(share) for share in shares)
