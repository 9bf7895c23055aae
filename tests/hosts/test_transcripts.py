"""Each host reads the conversation from its own transcript, for the recovery data."""

import json

import pytest

from kload import registry

LINES = {
    "claude": [
        {"type": "user", "isMeta": True, "message": {"role": "user", "content": "A reminder."}},
        {"type": "user", "message": {"role": "user", "content": "Why?"}},
        {"type": "assistant", "message": {"role": "assistant", "content": [{"text": "Because."}]}},
    ],
    "copilot": [
        {"type": "system.message", "data": {"role": "system", "content": "You are Copilot."}},
        {"type": "user.message", "data": {"content": "Why?"}},
        {"type": "assistant.message", "data": {"content": "Because."}},
    ],
    "gemini": [
        {"id": "1", "type": "user", "content": [{"text": "Why?"}]},
        {"id": "2", "type": "gemini", "content": "Because."},
        {"id": "2", "type": "gemini", "content": "Because.", "tokens": {"input": 9}},
    ],
}


@pytest.mark.parametrize("host", LINES)
def test_only_what_the_user_and_the_model_said_counts(world, host):
    path = world.write("~/transcript.jsonl", "".join(json.dumps(line) + "\n" for line in LINES[host]))

    said = registry.transcripts(host).messages(str(path))
    assert [(each.role, each.text) for each in said] == [("user", "Why?"), ("assistant", "Because.")]
