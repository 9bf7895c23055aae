"""Gemini's generateContent."""

from collections.abc import Iterator

from kload.verify.protocols import Json, Reply, texts
from kload.verify.recording import Message, Request


def generates(path: str) -> bool:
    return path.lower().endswith("generatecontent")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def parse(body: Json) -> Request:
    messages = []
    for content in body["contents"]:
        for part in content["parts"]:
            if "functionResponse" in part:
                messages += [Message("tool", text) for text in _strings(part["functionResponse"]["response"])]
            elif "text" in part:
                messages.append(Message("assistant" if content["role"] == "model" else "user", part["text"]))
    system = "\n".join(texts(body.get("systemInstruction", {}).get("parts")))
    tools = [
        tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])
    ]
    return Request(system, messages, tools, body)


def whole(reply: Reply) -> Json:
    calls: list[Json] = [
        {"functionCall": {"id": key, "name": call.name, "args": call.arguments}}
        for key, call in reply.calls.items()
    ]
    content = {"role": "model", "parts": calls or [{"text": reply.text}]}
    tokens = reply.input_tokens
    return {
        "responseId": reply.id,
        "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": tokens,
            "candidatesTokenCount": 1,
            "totalTokenCount": tokens + 1,
        },
    }


def stream(reply: Reply) -> list[Json | str]:
    return [whole(reply)]
