"""OpenAI Chat Completions."""

import json
from itertools import takewhile

from kload.verify.protocols import Json, Reply, texts
from kload.verify.recording import Message, Request


def generates(path: str) -> bool:
    return path.endswith("/chat/completions")


def parse(body: Json) -> Request:
    messages = [
        Message(item["role"], text) for item in body["messages"] for text in texts(item.get("content"))
    ]
    system = [message.text for message in takewhile(lambda message: message.role == "system", messages)]
    tools = [tool[tool["type"]]["name"] for tool in body.get("tools") or []]
    return Request("\n".join(system), messages[len(system) :], tools, body)


def _completion(reply: Reply, kind: str, key: str) -> Json:
    message: Json = {"role": "assistant", "content": reply.text or None}
    if reply.calls:
        message["tool_calls"] = [
            {
                "index": index,
                "id": call_id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for index, (call_id, call) in enumerate(reply.calls.items())
        ]
    tokens = reply.input_tokens
    return {
        "id": f"chatcmpl-{reply.id}",
        "object": kind,
        "created": 0,
        "model": "stand-in",
        "choices": [{"index": 0, key: message, "finish_reason": "tool_calls" if reply.calls else "stop"}],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1},
    }


def whole(reply: Reply) -> Json:
    return _completion(reply, "chat.completion", "message")


def stream(reply: Reply) -> list[Json | str]:
    return [_completion(reply, "chat.completion.chunk", "delta"), "[DONE]"]
