"""The model APIs that hosts speak. Each class reads a request and writes a reply."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from kload.hosts.launching import Call
from kload.verify.recording import Request, RequestMessage

Json = dict[str, Any]


@dataclass(frozen=True)
class ModelReply:
    id: str
    text: str = ""
    calls: Mapping[str, Call] = field(default_factory=dict)
    """By call id."""
    input_tokens: int = 100


class Api(Protocol):
    def generates(self, path: str) -> bool:
        """Whether a POST to this path asks for a reply of the model's."""

    def parse(self, body: Json) -> Request: ...

    def whole(self, reply: ModelReply) -> Json: ...

    def stream(self, reply: ModelReply) -> list[Json | str]:
        """The reply as server-sent events."""


def _texts(content: object) -> list[str]:
    """The texts of content that is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    if isinstance(content, list):
        return [block["text"] for block in content if isinstance(block.get("text"), str)]
    return []


def _messages(role: str, content: object) -> list[RequestMessage]:
    return [RequestMessage(role, text) for text in _texts(content)]


class AnthropicMessages:
    def generates(self, path: str) -> bool:
        return path.endswith("/messages")

    def parse(self, body: Json) -> Request:
        messages = []
        for message in body["messages"]:
            blocks = message["content"]
            if isinstance(blocks, str):
                blocks = [{"text": blocks}]
            for block in blocks:
                if block.get("type") == "tool_result":
                    messages += _messages("tool", block.get("content"))
                elif "text" in block:
                    messages.append(RequestMessage(message["role"], block["text"]))
        tools = [tool["name"] for tool in body.get("tools", [])]
        return Request("\n".join(_texts(body.get("system"))), messages, tools, body)

    def whole(self, reply: ModelReply) -> Json:
        uses = []
        for call_id, call in reply.calls.items():
            uses.append({"type": "tool_use", "id": call_id, "name": call.name, "input": call.arguments})
        return {
            "id": f"msg_{reply.id}",
            "type": "message",
            "role": "assistant",
            "model": "stand-in",
            "content": uses or [{"type": "text", "text": reply.text}],
            "stop_reason": "tool_use" if uses else "end_turn",
            "usage": {"input_tokens": reply.input_tokens, "output_tokens": 1},
        }

    def stream(self, reply: ModelReply) -> list[Json | str]:
        message = self.whole(reply)
        opening: Json = {**message, "content": [], "stop_reason": None}
        events: list[Json | str] = [{"type": "message_start", "message": opening}]
        for index, block in enumerate(message["content"]):
            if block["type"] == "text":
                empty = {**block, "text": ""}
                delta = {"type": "text_delta", "text": block["text"]}
            else:
                empty = {**block, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events.append({"type": "content_block_start", "index": index, "content_block": empty})
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        ending = {"stop_reason": message["stop_reason"]}
        events.append({"type": "message_delta", "delta": ending, "usage": message["usage"]})
        events.append({"type": "message_stop"})
        return events


class OpenAIChatCompletions:
    def generates(self, path: str) -> bool:
        return path.endswith("/chat/completions")

    def parse(self, body: Json) -> Request:
        messages = []
        for item in body["messages"]:
            for text in _texts(item.get("content")):
                messages.append(RequestMessage(item["role"], text))
        system = []
        while messages and messages[0].role == "system":
            system.append(messages.pop(0).text)
        tools = [tool[tool["type"]]["name"] for tool in body.get("tools") or []]
        return Request("\n".join(system), messages, tools, body)

    def whole(self, reply: ModelReply) -> Json:
        return self._completion(reply, "chat.completion", "message")

    def stream(self, reply: ModelReply) -> list[Json | str]:
        return [self._completion(reply, "chat.completion.chunk", "delta"), "[DONE]"]

    def _completion(self, reply: ModelReply, kind: str, message_key: str) -> Json:
        calls = []
        for index, (call_id, call) in enumerate(reply.calls.items()):
            function = {"name": call.name, "arguments": json.dumps(call.arguments)}
            calls.append({"index": index, "id": call_id, "type": "function", "function": function})
        message: Json = {"role": "assistant", "content": reply.text or None}
        finish_reason = "stop"
        if calls:
            message["tool_calls"] = calls
            finish_reason = "tool_calls"
        tokens = reply.input_tokens
        return {
            "id": f"chatcmpl-{reply.id}",
            "object": kind,
            "created": 0,
            "model": "stand-in",
            "choices": [{"index": 0, message_key: message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1},
        }


class OpenAIResponses:
    def generates(self, path: str) -> bool:
        return path.endswith("/responses")

    def parse(self, body: Json) -> Request:
        tools = list(body.get("tools") or [])
        messages = []
        for item in body["input"]:
            tools += item.get("tools", [])
            messages += self._messages_of(item)
        system = body.get("instructions") or ""
        if not system and messages and messages[0].role in ("system", "developer"):
            system = messages.pop(0).text
        names = []
        for tool in tools:
            for member in tool.get("tools", [tool]):  # a namespace holds several
                names.append(member.get("name") or member["type"])
        return Request(system, messages, names, body)

    def _messages_of(self, item: Json) -> list[RequestMessage]:
        if "output" in item:
            return _messages("tool", item["output"])
        # A message between agents has no role, and its task is in a block of another kind.
        role = item.get("role", "user")
        content = item.get("content")
        if not isinstance(content, list):
            return _messages(role, content)
        messages = []
        for block in content:
            text = block.get("text") or block.get("encrypted_content")
            if text:
                messages.append(RequestMessage(role, text))
        return messages

    def whole(self, reply: ModelReply) -> Json:
        calls = [self._call_item(call_id, call) for call_id, call in reply.calls.items()]
        text = {"type": "output_text", "text": reply.text}
        message = {"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": [text]}
        tokens = reply.input_tokens
        return {
            "id": f"resp_{reply.id}",
            "status": "completed",
            "output": calls or [message],
            "usage": {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1},
        }

    def _call_item(self, call_id: str, call: Call) -> Json:
        item = {"call_id": call_id, "name": call.name}
        if call.namespace:
            item["namespace"] = call.namespace
        if isinstance(call.arguments, str):
            return {**item, "type": "custom_tool_call", "input": call.arguments}
        return {**item, "type": "function_call", "arguments": json.dumps(call.arguments)}

    def stream(self, reply: ModelReply) -> list[Json | str]:
        response = self.whole(reply)
        events: list[Json | str] = [{"type": "response.created", "response": {"id": response["id"]}}]
        for index, item in enumerate(response["output"]):
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": "response.completed", "response": response})
        return events


class GeminiGenerateContent:
    def generates(self, path: str) -> bool:
        return path.lower().endswith("generatecontent")

    def parse(self, body: Json) -> Request:
        messages = []
        for content in body["contents"]:
            for part in content["parts"]:
                if "functionResponse" in part:
                    for text in _nested_strings(part["functionResponse"]["response"]):
                        messages.append(RequestMessage("tool", text))
                elif "text" in part:
                    role = "assistant" if content["role"] == "model" else "user"
                    messages.append(RequestMessage(role, part["text"]))
        system = "\n".join(_texts(body.get("systemInstruction", {}).get("parts")))
        tools = []
        for group in body.get("tools", []):
            for tool in group.get("functionDeclarations", []):
                tools.append(tool["name"])
        return Request(system, messages, tools, body)

    def whole(self, reply: ModelReply) -> Json:
        calls: list[Json] = []
        for call_id, call in reply.calls.items():
            calls.append({"functionCall": {"id": call_id, "name": call.name, "args": call.arguments}})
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

    def stream(self, reply: ModelReply) -> list[Json | str]:
        return [self.whole(reply)]


def _nested_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _nested_strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _nested_strings(item)


APIS: dict[str, Api] = {
    "messages": AnthropicMessages(),
    "chat": OpenAIChatCompletions(),
    "responses": OpenAIResponses(),
    "gemini": GeminiGenerateContent(),
}
"""By the name that a host gives in `Launch.protocol`."""
