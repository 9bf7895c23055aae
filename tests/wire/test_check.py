"""What `kload check` says that a host skips, the real host skips; and it lists the rest."""

import json

import pytest

from kload.hosts.lint import MAX_DESCRIPTION
from kload.hosts.wiring import wiring_of
from tests.check.helpers import lines
from tests.wire.hosts import HOSTS

PLAIN = "---\nname: NAME\ndescription: Helps.\n---\nBody café\n"
SAVED = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "longest": PLAIN.replace("Helps.", "x" * MAX_DESCRIPTION),
    "bom": "\ufeff" + PLAIN,
    "utf-16": PLAIN,
    "cp1252": PLAIN,
    "blank-start": "\n" + PLAIN,
    "no-frontmatter": "Body\n",
    "no-name": PLAIN.replace("name: NAME\n", ""),
    "no-description": PLAIN.replace("description: Helps.\n", ""),
    "key-case": PLAIN.replace("name", "Name").replace("description", "Description"),
    "repeated-key": PLAIN.replace("Helps.", "One.\ndescription: Two."),
    "long-description": PLAIN.replace("Helps.", "x" * (MAX_DESCRIPTION + 1)),
    "file-case": PLAIN,
    "flat": PLAIN,
    "bare-colon": PLAIN.replace("Helps.", "Use for: invoices"),
    "not-yaml": PLAIN.replace("Helps.", "Helps.\nargument-hint: [a] [b]"),
}
FILE_NAMES = {"file-case": "/skill", "flat": ""}


@pytest.mark.parametrize("host", HOSTS)
def test_the_table_of_dropped_files_is_true(stage, host):
    s = stage(host, {})
    skills = ".claude/skills" if host == "claude" else ".agents/skills"
    places = {"skill": skills + "/{}/SKILL.md"}
    if host in ("claude", "copilot"):  # the two that both read and list Markdown agents as they are
        places["agent"] = ".claude/agents/{}.md" if host == "claude" else ".github/agents/{}.agent.md"
    for kind, place in places.items():
        for flaw, text in SAVED.items():
            name = f"z{kind}-{flaw}-z"
            path = s.box.path(place.format(name).replace("/SKILL", FILE_NAMES.get(flaw, "/SKILL")))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(
                text.replace("NAME", name).encode(flaw if flaw in ("utf-16", "cp1252") else "utf-8")
            )

    request = str(s.run().first().body)

    facts = wiring_of(host).lint
    skips = {"skill": facts.skips_skills, "agent": facts.skips_agents}
    for kind in places:
        listed = "<name>z{}-{}-z" if host == "gemini" else "z{}-{}-z"  # it also sends a tree of the folder
        dropped = {flaw for flaw in SAVED if listed.format(kind, flaw) not in request}
        assert dropped == set(skips[kind]), kind


def test_codex_loses_the_line_that_the_check_names(stage):
    own = lines("svc", 2_000)
    s = stage("codex", {"AGENTS.md": lines("root", 32_000), "svc/AGENTS.md": own})

    findings = json.loads(s.box.kload("check", "--json").stdout)["findings"]
    (line,) = [finding["line"] for finding in findings if finding["code"] == "agents-md-cut"]
    text = s.run(cwd="svc").first().text

    assert own.splitlines()[line - 2] in text and own.splitlines()[line - 1] not in text
