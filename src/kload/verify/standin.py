"""The stand-in model: it follows a script for each thread, and answers over HTTP on loopback."""

import json
import re
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from kload.hosts.launching import Call, Launch, Site
from kload.verify.protocols import Api, Json, ModelReply
from kload.verify.recording import Request
from kload.verify.script import (
    MAIN,
    SUMMARY,
    Action,
    Compact,
    EndTurn,
    Meanwhile,
    SpawnAgent,
    Step,
    marker,
    to_call,
)

# A marker before a quote is inside a tool call that a host has written out as text.
_MARKER = re.compile(r'\[thread:([^\]\s]+)\](?!\\?"[,}])')
_START_SECONDS = 20
_FINISH_SECONDS = 90
_COMPACTION_WAITS = 10
_FEW_TOKENS = 100


class StandIn:
    """Tells whose request it has, records it, and replies with that thread's next step."""

    def __init__(self, launch: Launch, site: Site, scripts: Mapping[str, Sequence[Step]]) -> None:
        self.requests: list[Request] = []
        self._launch = launch
        self._site = site
        self._tools = launch.tools(site)
        self._scripts = {thread: deque(steps) for thread, steps in scripts.items()}
        self._children: dict[str, set[str]] = {}
        self._finished: set[str] = set()
        self._summaries: dict[str, str] = {}
        self._waits_left: dict[str, int] = {}  # turns that a thread may idle while the host compacts it
        self._changed = threading.Condition()

    def answer(self, request: Request) -> ModelReply:
        thread = _thread_of(request)
        request.thread = thread
        with self._changed:
            self.requests.append(request)
            if thread and self._asks_for_summary(request):
                request.kind = "compaction"
                summary = f"{SUMMARY} ({len(self.requests)})"
                self._summaries[thread] = summary
                return _reply(f"<summary>{summary} {marker(thread)}</summary>")
            if not thread or self._is_side_request(request):
                request.kind = "side"
                return _reply(self._side_answer(request))
            if self._waits_left.get(thread) and self._summaries.get(thread, SUMMARY) not in request.text:
                request.kind = "waiting"
                self._waits_left[thread] -= 1
                tokens = self._launch.full_context if self._launch.stays_full else _FEW_TOKENS
                return _reply(calls=[self._tools.shell("echo wait")], tokens=tokens)
            self._waits_left.pop(thread, None)
            self._changed.notify_all()
            self._await_children(thread)
            return self._next_step(thread)

    def _asks_for_summary(self, request: Request) -> bool:
        recent = _system_and_last(request, 2)
        return any(phrase in recent for phrase in self._launch.compaction_marks)

    def _is_side_request(self, request: Request) -> bool:
        """Whether it belongs to no conversation, as a request for a title does."""
        recent = _system_and_last(request, 1)
        return not request.tools or any(phrase in recent for phrase in self._launch.side_answers)

    def _side_answer(self, request: Request) -> str:
        recent = _system_and_last(request, 2)
        for phrase, answer in self._launch.side_answers.items():
            if phrase in recent:
                return answer
        return "Nothing to add."

    def _await_children(self, thread: str) -> None:
        """Keep a parent waiting, or a host that spawns in the background would exit under its children."""
        children = self._children.pop(thread, set())
        if not self._launch.spawns_in_background:
            return

        def all_started() -> bool:
            return children <= {request.thread for request in self.requests}

        if self._changed.wait_for(all_started, _START_SECONDS):
            self._changed.wait_for(lambda: children <= self._finished, _FINISH_SECONDS)

    def _next_step(self, thread: str) -> ModelReply:
        script = self._scripts.get(thread)
        step = script.popleft() if script else EndTurn()
        if isinstance(step, Meanwhile):
            step.do()
            return self._next_step(thread)
        if isinstance(step, EndTurn):
            return self._finish(thread, step.text)
        if isinstance(step, Sequence):
            return self._call_tools(thread, step)
        return self._call_tools(thread, [step])

    def _finish(self, thread: str, text: str) -> ModelReply:
        if not self._scripts.get(thread):
            self._finished.add(thread)
            self._changed.notify_all()
        if thread != MAIN and self._tools.hand_back:
            return _reply(calls=[self._tools.hand_back(text)])
        return _reply(text)

    def _call_tools(self, thread: str, actions: Sequence[Action]) -> ModelReply:
        for action in actions:
            if isinstance(action, SpawnAgent):
                self._scripts[action.thread] = deque(action.steps)
                self._children.setdefault(thread, set()).add(action.thread)
        calls = [to_call(action, self._tools, self._site.project) for action in actions]
        if Compact() not in actions:
            return _reply(calls=calls)
        if self._launch.compacts_in_background:
            self._waits_left[thread] = _COMPACTION_WAITS
        if self._launch.pause and thread == MAIN:
            return _reply(self._launch.pause, tokens=self._launch.full_context)
        return _reply(calls=calls, tokens=self._launch.full_context)


def _system_and_last(request: Request, count: int) -> str:
    """The system prompt and the last messages."""
    texts = [message.text for message in request.messages[-count:]]
    return "\n".join([request.system, *texts])


def _thread_of(request: Request) -> str | None:
    # The last marker counts, as a forked child has its parent's too. Tool results only echo markers.
    said = "\n".join(message.text for message in request.messages if message.role != "tool")
    found = _MARKER.findall(said) or _MARKER.findall(request.system)
    return found[-1] if found else None


def _reply(text: str = "", calls: Sequence[Call] = (), tokens: int = _FEW_TOKENS) -> ModelReply:
    calls_by_id = {f"call_{uuid.uuid4().hex[:24]}": call for call in calls}
    return ModelReply(uuid.uuid4().hex, text, calls_by_id, tokens)


# The HTTP server


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a host may hang up at any time
            super().handle_error(request, client_address)


def _server_sent_event(event: Json | str) -> str:
    if isinstance(event, str):
        return f"data: {event}\n\n"
    data = f"data: {json.dumps(event)}\n\n"
    if "type" in event:
        return f"event: {event['type']}\n{data}"
    return data


@contextmanager
def serve(api: Api, answer: Callable[[Request], ModelReply]) -> Iterator[str]:
    """Answer model requests until the block ends. Yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, _, query = self.path.partition("?")
            if not api.generates(path):
                self.send_error(404)
                return
            try:
                request = api.parse(json.loads(sent))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                self.send_error(400, explain=f"the stand-in model cannot read this request: {error!r}")
                return
            reply = answer(request)
            if request.body.get("stream") or "alt=sse" in query:
                events = [_server_sent_event(event) for event in api.stream(reply)]
                self._send("text/event-stream", "".join(events))
            else:
                self._send("application/json", json.dumps(api.whole(reply)))

        def do_GET(self) -> None:
            self.send_error(404)

        def _send(self, content_type: str, text: str) -> None:
            data = text.encode()
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
