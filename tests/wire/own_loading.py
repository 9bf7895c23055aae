"""For the tests of what Codex and Grok load by themselves."""

import json


def logged(box, agent=""):
    """The last status and detail of each document, in the newest session's context of this agent."""
    found = {}
    for context in json.loads(box.kload("log", "--json").stdout)["contexts"]:
        if (context["agent"] or "") == agent:
            found |= {each["name"]: (each["status"], each["detail"]) for each in context["documents"]}
    return found


def commit(box):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["add", "-A"], [*author, "commit", "-m", "Add the files"]):
        assert box.command(["git", *arguments]).exit_code == 0
