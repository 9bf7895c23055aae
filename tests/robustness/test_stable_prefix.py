"""Prompt caches hold only while the standing text stays the same, byte for byte."""

import json
import time

from tests.robustness import forked


def test_later_knowledge_joins_its_message_and_leaves_the_standing_text_alone(world):
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nALWAYS\n")
    world.write(".claude/knowledge/sql.md", "---\npaths: ['db/**']\n---\nSCOPED\n")
    world.write(".claude/knowledge/billing.md", "---\nkeywords: [invoice]\n---\nKEYED\n")
    world.write(".knowledge/note.md", "# A vault, so that every prompt gets the time\n")
    session = forked.Session(world, "opencode")

    session.run(session.hooks("prompt")[0].payload | {"start": "new"})
    session.play("write")
    session.play("prompt", words="Now the invoice.")

    replies = [json.loads(output) for output in session.outputs if output]
    (standing,) = {reply["standing"] for reply in replies}
    appended = "".join(reply.get("append", "") for reply in replies)
    assert "ALWAYS" in standing and time.strftime("%Y-%m") not in standing
    assert all(word in appended and word not in standing for word in ("SCOPED", "KEYED", "local time"))
