"""A Claude Code session with one hook command per event, which is enough for rules of a few words."""

import json

from tests.claude_mock import Claude, Heard

PRELOAD = ".opencode/preload-skills.json"
CONFIG = ".claude/kload.json"


class Session(Claude):
    def fire(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event} | fields
        output = self.world.hook("claude", payload, cwd=self.cwd, env=self.env)
        return Heard([json.loads(output)] if output else [])

    def touch(self, tool, path, **fields):
        return self.before(tool, {"file_path": str(self.world.project / path)}, **fields)

    def read(self, path, **fields):
        return self.touch("Read", path, **fields)

    def shell(self, command, **fields):
        return self.before("Bash", {"command": command}, **fields)


def rule(world, name, head, body=None, folder=".claude/knowledge"):
    """A rule file whose text is, unless given, the stem of its name in capitals and angle brackets."""
    body = body or f"<{name.partition('.')[0].upper()}>"
    return world.write(f"{folder}/{name}", f"---\n{head}\n---\n{body}\n")


def skills(world, *names, folder=".opencode/skills", body=None, head=""):
    for name in names:
        text = f"---\nname: {name}\ndescription: About {name}\n{head}---\n{body or f'<{name.upper()}>'}\n"
        world.write(f"{folder}/{name}/SKILL.md", text)


def words(heard):
    """The bracketed words of the rules that arrived, in order."""
    text = heard if isinstance(heard, str) else heard.context + heard.denial
    return [line[1:-1] for line in text.splitlines() if line[:1] == "<" and line[1:2].isalnum()]
