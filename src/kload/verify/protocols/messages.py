"""Anthropic Messages."""

import json

from kload.verify.protocols import Json, Reply, texts
from kload.verify.recording import Message, Request


def generates(path: str) -> bool:
    return path.endswith("/messages")


def parse(body: Json) -> Request:
    messages = []
    for message in body["messages"]:
        content = message["content"]
        for block in [{"text": content}] if isinstance(content, str) else content:
            if block.get("type") == "tool_result":
                messages += [Message("tool", text) for text in texts(block.get("content"))]
            elif "text" in block:
                messages.append(Message(message["role"], block["text"]))
    tools = [tool["name"] for tool in body.get("tools", [])]
    return Request("\n".join(texts(body.get("system"))), messages, tools, body)


def whole(reply: Reply) -> Json:
    uses = [
        {"type": "tool_use", "id": key, "name": call.name, "input": call.arguments}
        for key, call in reply.calls.items()
    ]
    return {
        "id": f"msg_{reply.id}",
        "type": "message",
        "role": "assistant",
        "model": "stand-in",
        "content": uses or [{"type": "text", "text": reply.text}],
        "stop_reason": "tool_use" if uses else "end_turn",
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": 1},
    }


def stream(reply: Reply) -> list[Json | str]:
    message = whole(reply)
    events: list[Json | str] = [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    ]
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": message["usage"],
    }
    return [*events, ending, {"type": "message_stop"}]
