"""Finding the files that we framed with KLOAD BEGIN and KLOAD END in what a host still holds."""

from __future__ import annotations

from kload.store.text import sha256


def intact(texts: list[str]) -> set[str]:
    """The hashes of those that are not cut. Escaping may have made them longer."""
    found = set()
    for text in texts:
        for framed in text.split("!-- KLOAD BEGIN ")[1:]:
            mark, _, rest = framed.partition("\n")
            if mark in ("list -->", "list --&gt;"):
                found |= _listed(rest)
                continue
            digest, _, size = mark.rpartition(" sha256=")[2].partition(" bytes=")
            body, end, _ = rest.partition(f" sha256={digest} --")
            size = size.partition(" ")[0]
            if end and size.isdecimal() and len(body.encode("utf-8", "replace")) >= int(size[:12]):
                found.add(digest)
    return found


def _listed(text: str) -> set[str]:
    """A list of `- NAME: SUMMARY` has one mark for all its lines, so each is known by its own hash."""
    found = set()
    for line in text.partition("\n\n")[0].split("\n"):
        summary = line.partition(": ")[2] + "\n"
        found |= {sha256(summary), sha256(summary.replace("&lt;", "<").replace("&gt;", ">"))}
    return found
