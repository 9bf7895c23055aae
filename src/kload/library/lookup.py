"""Which file a value of `knowledge_files` means."""

from __future__ import annotations

import os

from kload.library import is_skill_file
from kload.library.walk import files_below
from kload.settings import folders
from kload.store.places import tilde
from kload.store.text import near_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Want
    from kload.settings import Settings

_ANY_FILE = ("",)


def locate(want: Want, settings: Settings) -> tuple[str, bool]:
    """The path, or nothing; and whether it is there on the project's word."""
    name = _spelled(want)
    if "\0" in name or name.encode("utf-8", "ignore").decode() != name:  # no file could have it
        return "", False
    if name.startswith(("~", "{")) or os.path.isabs(name):
        places = [(folders.expand(name, folder), want.by_project) for folder in settings.chain]
        # Whether a file outside exists is no business of a stranger's either.
        refused = (
            place for place in places if settings.refusal(place[0], by_project=place[1], asker=want.origin)
        )
        return next((place for place in places if os.path.lexists(place[0])), next(refused, ("", False)))
    roots = _roots(want, settings)
    starts = [(folder, False) for folder in settings.chain if "/" in name] + roots
    for start, by_project in starts:
        if os.path.lexists(path := os.path.normpath(os.path.join(start, name))):
            return path, by_project or want.by_project
    ending = os.sep + name.replace("/", os.sep).lower()
    below = (path for root, refused in roots if not refused for path in _listing(root, settings))
    return next((path for path in below if path.lower().endswith(ending)), ""), want.by_project


def why_missing(want: Want, settings: Settings) -> str:
    name = _spelled(want)
    roots = [root for root, refused in _roots(want, settings) if not refused]
    known = {os.path.basename(p): p[len(r) + 1 :] for r in reversed(roots) for p in _listing(r, settings)}
    base = os.path.basename(name)
    match = near_match(base, known) or near_match(base + ".md", known)
    hint = f"; did you mean {known[match].replace(os.sep, '/')}?" if match else ""
    if "/" in name:
        return "no such file" + hint
    searched = settings.roots("knowledge") or [
        folders.expand(t, settings.root) for t in settings["knowledgeDirs"]
    ]
    return f"not found in {', '.join(map(tilde, searched))}{hint}"


def _spelled(want: Want) -> str:
    name = want.name.replace("\\", "/")
    return name.replace("${CLAUDE_PLUGIN_ROOT}", want.base) if want.base else name


def _roots(want: Want, settings: Settings) -> list[tuple[str, bool]]:
    """Each with whether it is refused, so that a file in such a one is reported as that, not as missing."""
    first = [os.path.join(want.base, "knowledge"), os.path.join(want.base, ".claude", "knowledge")]
    last = [settings.vault_dir]
    if is_skill_file(want.origin):
        last.insert(0, os.path.dirname(want.origin))

    def checked(roots: list[str]) -> list[tuple[str, bool]]:
        return [
            (root, bool(settings.refusal(root, by_project=False))) for root in roots if os.path.isdir(root)
        ]

    configured = [(root, bool(refusal)) for root, refusal in settings.candidate_roots("knowledge")]
    return (
        checked(first) + configured + checked([want.base, *last]) if want.base else configured + checked(last)
    )


def _listing(root: str, settings: Settings) -> list[str]:
    def walk() -> list[str]:
        noted = len(settings.problems)
        found = files_below(root, settings, _ANY_FILE)
        del settings.problems[noted:]  # about files that nobody has asked for
        return found

    return settings.once(f"listing {root}", walk)
