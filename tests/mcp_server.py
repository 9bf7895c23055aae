"""An MCP server on stdio with two tools. `python mcp_server.py LOG` notes each call in LOG."""

import json
import sys
from pathlib import Path

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}, "content": {"type": "string"}}}
TOOLS = [{"name": name, "description": name, "inputSchema": SCHEMA} for name in ("put", "get")]


def result(method, parameters):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "fs", "version": "1"}}
        return {"protocolVersion": parameters["protocolVersion"], **about}
    if method == "tools/list":
        return {"tools": TOOLS}
    if method != "tools/call":
        return {}
    arguments = parameters.get("arguments")
    path = arguments.get("path", arguments) if isinstance(arguments, dict) else arguments
    with open(sys.argv[1], "a") as log:
        print(parameters["name"], path, file=log)
    said = Path(path).read_text() if parameters["name"] == "get" else "Stored."
    return {"content": [{"type": "text", "text": said}]}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if "id" in message:
            answer = result(message["method"], message.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": answer}), flush=True)
