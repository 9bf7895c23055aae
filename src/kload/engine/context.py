"""What one context wants and what it has. Restoring, retrying and late delivery all follow from the two."""

from __future__ import annotations

import os

from kload.model import Document, Want
from kload.profile import Channel
from kload.store import fastjson, files
from kload.store.digest import checksum
from kload.store.places import safe_name, session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

VERSION = 1
UNPROVEN = ".unproven"  # beside a context's state: something was sent since its transcript was last read
_UNSTORED = ("history", "stored")
_INHERITED = Channel("history", "append", 0)


class ContextState:
    __slots__ = (
        "known",
        "epoch",
        "agent",
        "wanted",
        "settled",
        "has",
        "outdated",
        "dormant",
        "notices",
        "covered",
        "fallback",
        "resent",
        "standing",
        "mentions",
        "announced",
        "unconfirmed",
        "guard",
        "firings",
        "outbox",
        "printer",
        "history",
        "stored",
    )

    def __init__(self) -> None:
        self.known = False  # it has had its start
        self.epoch = 0  # compactions so far
        self.agent = ""
        self.wanted: dict[str, list[Any]] = {}  # by `Want.key`
        self.settled: dict[str, dict[str, Any]] = {}  # what the last attempt at each want came to
        self.has: dict[str, dict[str, Any]] = {}  # by `Document.identity`; queued parts count
        self.outdated: list[dict[str, Any]] = []  # earlier versions of what it has, which still take room
        self.dormant: list[str] = []  # keys of wanted rules that did not apply when last looked at
        self.notices: list[str] = []  # for the user, at the next event that can show them
        self.covered: list[str] = []
        self.fallback: list[list[Any]] = []  # what its spawn found declared, should its start find nothing
        self.resent: list[str] = []  # what was sent again after a cut, which is tried only once
        self.standing = ""
        self.mentions: dict[str, float] = {}  # when the user last named each agent or skill
        self.announced: dict[str, list[Any]] = {}  # reports shown this turn: when, and which files failed
        self.unconfirmed: dict[str, Any] = {}  # a rewritten task, until the child's transcript shows it
        self.guard: dict[str, Any] = {}
        self.firings: dict[str, list[Any]] = {}  # by payload: its time, then the slots that have run
        self.outbox: list[dict[str, Any]] = []
        self.printer = 0  # the process that printed the last part
        self.history: list[str] = []  # what a forked child came with; known at its start only, and not stored
        self.stored = ""  # the `dump` that it was read from

    def dump(self) -> str:
        return fastjson.dumps({name: getattr(self, name) for name in self.__slots__ if name not in _UNSTORED})

    def copy(self) -> ContextState:
        return _loaded(self.dump())

    def want(self, want: Want) -> None:
        stored = self.wanted.get(want.key)
        before = Want(*stored) if stored else None
        if before is None or (before.text, before.shape) != (want.text, want.shape):
            self.wanted[want.key] = want.fields()
            self.settled.pop(want.key, None)
        elif want.key in self.dormant:
            self.wanted[want.key] = want.fields()
        if want.key in self.dormant:
            self.dormant.remove(want.key)

    def forget(self, keys: Iterable[str]) -> None:
        for key in list(keys):
            self.wanted.pop(key, None)
            self.settled.pop(key, None)

    def wants(self) -> list[Want]:
        return [Want(*fields) for fields in self.wanted.values()]

    def holds(self, document: Document) -> bool:
        held = self.has.get(document.identity)
        if held is None:
            return False
        same_file = held["file_sha256"] == document.file_sha256
        return bool(
            held["sha256"] == document.sha256 or (same_file and (document.shortened or held["whole"]))
        )

    def add(self, document: Document, channel: Channel | None) -> None:
        """The context has it now; with no channel, because the host loads it."""
        want = document.want
        self.cover(want.covers)
        if not want.fleeting:
            if (earlier := self.has.get(document.identity)) and earlier["sha256"] != document.sha256:
                self.outdated.append(earlier)
            self.has[document.identity] = {
                "name": want.name,
                "source": want.source,
                "path": document.path,
                "sha256": document.sha256,
                "file_sha256": document.file_sha256,
                "whole": not document.shortened,
                "bytes": document.size,
                "native": channel is None,
                "lost_on": list(channel.lost_on) if channel else [],
                "kept": bool(channel and channel.kept),
            }

    def follow_rename(self, document: Document) -> None:
        """A file with the text of one that is gone is that file under a new name."""
        if document.identity in self.has or not document.path:
            return
        for identity, held in self.has.items():
            if held["sha256"] == document.sha256 and held["path"] and not os.path.lexists(held["path"]):
                renamed = {"name": document.want.name, "path": document.path}
                self.has[document.identity] = self.has.pop(identity) | renamed
                return

    def inherit(self, document: Document) -> None:
        if document.text and any(document.text.strip() in text for text in self.history):
            self.add(document, _INHERITED)

    def cover(self, keys: Iterable[str]) -> None:
        self.covered = list(dict.fromkeys([*self.covered, *keys]))

    def lose(self, identities: Iterable[str]) -> None:
        for identity in list(identities):
            self.has.pop(identity, None)

    def start(self, cause: str, intact: Collection[str]) -> None:
        """Take account of what the host has dropped."""
        if cause not in ("compacted", "cleared"):

            def is_lost(held: dict[str, Any]) -> bool:
                return cause in held["lost_on"] and held["sha256"] not in intact

            self.lose(identity for identity, held in self.has.items() if is_lost(held))
            self.outdated = [held for held in self.outdated if not is_lost(held)]
            return
        goes_on = cause == "compacted"
        lasting = [want for want in self.wants() if goes_on and want.restore and not want.fleeting]
        # The start asks anew for what came with a start, but cannot see a rule that is on another branch.
        returning = [want for want in lasting if want.moment != "start" or _is_away(want)]
        for want in returning:
            want.native = False  # only a rule that the host will not load again has `restore`
        self.wanted = {want.key: want.fields() for want in returning}

        def survives(held: dict[str, Any]) -> bool:
            return goes_on and (held["kept"] or held["sha256"] in intact)

        self.has = {identity: held for identity, held in self.has.items() if survives(held)}
        self.outdated = [held for held in self.outdated if survives(held)]
        self.dormant = []
        self.epoch += 1
        self.settled, self.announced, self.unconfirmed, self.guard = {}, {}, {}, {}
        self.covered, self.resent, self.outbox, self.standing = [], [], [], ""


def _is_away(want: Want) -> bool:
    return want.source == "rules" and bool(want.path) and not os.path.lexists(want.path)


def path_of(host: str, session: str, agent_id: str = "") -> str:
    """Without an extension: the state, its lock and its markers share the name."""
    return session_path(host, session, "agent-" + safe_name(agent_id) if agent_id else "main")


def read(path: str) -> ContextState:
    """A missing or damaged file gives a blank state, so that things are repeated rather than omitted."""
    try:
        header, _, body = files.read_stamped(path + ".json", 1 << 26)[0].partition(b"\n")
        return _loaded(body.decode()) if header.decode() == _header(body) else ContextState()
    except (OSError, ValueError, AttributeError):
        return ContextState()


def _loaded(text: str) -> ContextState:
    state = ContextState()
    state.stored = text
    for name, value in fastjson.loads(text).items():
        setattr(state, name, value)
    return state


def write(path: str, state: ContextState) -> None:
    body = state.dump().encode()
    files.write_atomic(path + ".json", _header(body).encode() + b"\n" + body)


def stage(path: str, state: ContextState) -> None:
    """Written, but not yet in effect. Only the holder of the context's lock may do this."""
    write(path + ".next", state)


def publish(path: str) -> None:
    os.replace(path + ".next.json", path + ".json")


def _header(body: bytes) -> str:
    return f'{{"version":{VERSION},"checksum":"{checksum(body)}"}}'


def loaded(host: str, session: str) -> list[dict[str, Any]]:
    """What the main thread holds: `name`, `source`, `path`, `bytes`, `sha256` and `native` for each."""
    return list(read(path_of(host, session)).has.values())
