"""Reading a context that was stored in version 1, so that a session can outlive an upgrade."""

from __future__ import annotations

from typing import Any

# Version 1 stored a want as a list, in this order.
_WANT_FIELDS = (
    *("source", "name", "reason", "path", "text", "origin", "line", "by_project", "priority", "owner"),
    *("shape", "note", "native", "guards", "standing", "restore", "fleeting", "covers", "announce"),
    *("moment", "base"),
)


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Context`."""
    announced = {
        group: {"time": when, "failed": failed} for group, (when, failed) in old["announced"].items()
    }
    planned = {payload: {"time": when, "slots": slots} for payload, (when, *slots) in old["firings"].items()}
    parts = [{"text": part["text"], "entries": part["records"]} for part in old["outbox"]]
    rewrite = old["unconfirmed"]
    if rewrite:
        rewrite["entry"] = rewrite.pop("record")
    unchanged = {
        key: old[key] for key in ("known", "epoch", "agent", "covered", "resent", "standing", "mentions")
    }
    return unchanged | {
        "wanted": {key: _want(values) for key, values in old["wanted"].items()},
        "attempts": old["settled"],
        "held": old["has"],
        "from_launch": [_want(values) for values in old["fallback"]],
        "announced": announced,
        "rewrite": rewrite or None,
        "guard": old["guard"] or None,
        "outbox": {"parts": parts, "planned": planned, "printer": old["printer"]},
    }


def _want(values: list[Any]) -> dict[str, Any]:
    want = dict(zip(_WANT_FIELDS, values, strict=False))
    kind, _, name = want["owner"].partition(" ")
    want["owner"] = {"kind": kind, "name": name} if kind else None
    want["moment"] = want["moment"] or None
    want["lifetime"] = "restored" if want.pop("restore") else "until compaction"
    if want.pop("fleeting"):
        want["lifetime"] = "once"
    return want
