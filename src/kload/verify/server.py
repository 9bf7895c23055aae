"""The stand-in model's end of the wire: an HTTP server on loopback."""

import json
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from kload.verify.protocols import Api, Json, Reply
from kload.verify.recording import Request


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a host may hang up at any time
            super().handle_error(request, client_address)


def _event(event: Json | str) -> str:
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


@contextmanager
def serve(api: Api, answer: Callable[[Request], Reply]) -> Iterator[str]:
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
                self._send("text/event-stream", "".join(map(_event, api.stream(reply))))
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
