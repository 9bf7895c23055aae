"""OpenAI Responses."""

import json

from kload.hosts.launching import Call
from kload.verify.protocols import Json, Reply, texts
from kload.verify.recording import Message, Request


def generates(path: str) -> bool:
    return path.endswith("/responses")


def parse(body: Json) -> Request:
    tools = list(body.get("tools") or [])
    messages = []
    for item in body["input"]:
        tools += item.get("tools", [])
        if "output" in item:
            messages += [Message("tool", text) for text in texts(item["output"])]
        elif isinstance(content := item.get("content"), list):
            # A message between agents has no role, and its task is in a block of another kind.
            found = [block.get("text") or block.get("encrypted_content") for block in content]
            messages += [Message(item.get("role", "user"), text) for text in found if text]
        else:
            messages += [Message(item.get("role", "user"), text) for text in texts(content)]
    system = body.get("instructions") or ""
    if not system and messages and messages[0].role in ("system", "developer"):
        system = messages.pop(0).text
    names = [inner.get("name") or inner["type"] for tool in tools for inner in tool.get("tools", [tool])]
    return Request(system, messages, names, body)


def _call_item(call_id: str, call: Call) -> Json:
    item = {"call_id": call_id, "name": call.name} | ({"namespace": call.namespace} if call.namespace else {})
    if isinstance(call.arguments, str):
        return {**item, "type": "custom_tool_call", "input": call.arguments}
    return {**item, "type": "function_call", "arguments": json.dumps(call.arguments)}


def whole(reply: Reply) -> Json:
    text = {"type": "output_text", "text": reply.text}
    message = {"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": [text]}
    tokens = reply.input_tokens
    return {
        "id": f"resp_{reply.id}",
        "status": "completed",
        "output": [_call_item(call_id, call) for call_id, call in reply.calls.items()] or [message],
        "usage": {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1},
    }


def stream(reply: Reply) -> list[Json | str]:
    response = whole(reply)
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        *(
            {"type": "response.output_item.done", "output_index": index, "item": item}
            for index, item in enumerate(response["output"])
        ),
        {"type": "response.completed", "response": response},
    ]
