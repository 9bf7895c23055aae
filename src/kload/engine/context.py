"""What one model window wants and what it has. Restoring, retrying and late delivery follow from the two.

A `Context` is frozen. Each change is a method here that gives the next one.
"""

from __future__ import annotations

import os

from kload.engine import ledger
from kload.engine.ledger import Proof
from kload.engine.multipart import Outbox
from kload.model import BatchEnd, BeforeTool, Prompt, Situation, Start, Stop, Want
from kload.record import Record
from kload.store import files, jsontext, safe_name, session_path
from kload.store.text import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sequence

    from kload.engine.ledger import Entry, EntryKind, Item
    from kload.engine.multipart import Part
    from kload.model import Channel, Document, Event, HookCall, Profile, Source, StartCause, Status


VERSION = 2
UNPROVEN = ".unproven"  # beside a context's state: something was sent since its transcript was last read
HANDOVERS = "tickets"  # a session's folder of contexts that are prepared for subagents
MENTION_SECONDS = 600
SAME_PROMPT_SECONDS = 3  # a typed skill comes as two events, in either order
PAUSE_SECONDS = 3  # longer than the gap between the calls of one reply
GIVE_UP_SECONDS = 120  # in case the end of a batch never reaches us


class WriteGuard(Record):
    """A guarded write, or a command that a rule names, waits until the model could have read its rules.

    A rule that arrives with a tool's result is unread until the model's next reply, so the other writes of
    the same reply are turned back too. Where a host does not say when a reply ends, a retry or a pause does.
    """

    time: float = 0  # of the latest rule or denial
    unread: tuple[str, ...] = ()  # the identities of those rules
    calls: tuple[str, ...] = ()  # those turned back: a checksum of the files, then one of the arguments

    def noting(self, call: HookCall, sent: list[str], now: float, *, turned_back: bool) -> WriteGuard:
        calls = (*self.calls, _checksum_of_call(call)) if turned_back else self.calls
        return WriteGuard(now, (*self.unread, *sent), calls)

    def is_over(self, call: HookCall, now: float, *, host_ends_batches: bool) -> bool:
        """Whether the call shows that the model has replied since."""
        if any(isinstance(event, (BatchEnd, Prompt, Start, Stop)) for event in call.events):
            return True
        if not call.event(BeforeTool):
            return False
        waited = now - self.time
        if _checksum_of_call(call) in self.calls or waited > GIVE_UP_SECONDS:
            return True
        if call.issued:
            return call.issued > self.time
        if host_ends_batches:
            return False
        on_these_files = [each for each in self.calls if each.startswith(_checksum_of_files(call))]
        return waited > PAUSE_SECONDS or len(on_these_files) >= 2


def _checksum_of_files(call: HookCall) -> str:
    return checksum("\n".join(call.written))


def _checksum_of_call(call: HookCall) -> str:
    return _checksum_of_files(call) + ("" if call.arguments is None else checksum(repr(call.arguments)))


class Held(Record):
    """A document that the context has. Parts that are still queued count."""

    name: str
    source: Source
    path: str
    sha256: str
    file_sha256: str
    whole: bool
    bytes: int
    native: bool = False  # the host loaded it
    lost_on: tuple[StartCause, ...] = ()  # as for the channel that it came by
    kept: bool = False
    essence: str = ""
    is_copy: bool = False  # its text is there only as another document's
    note: str = ""  # that the model got with it, on where it applies
    characters: int = 0
    wrapping: int = 0  # the bytes of our own headings and marks that went with it


class Attempt(Record):
    """What the last try at a want came to."""

    status: Status
    identity: str
    source: Source
    path: str
    stamp: str
    bytes: int
    characters: int
    sha256: str = ""
    entry: str = ""  # for what was not sent: the id of its entry in the ledger, and its place in that
    position: int = 0


class Announcement(Record):
    """A load report that the user has seen this turn."""

    time: float
    failed: tuple[str, ...] = ()  # the names of the files


class Rewrite(Record, nested={"proof": Proof}):
    """Text that was put before a subagent's task, until its transcript shows that it got there."""

    proof: Proof
    entry: str  # the id of its entry in the ledger
    identities: tuple[str, ...]
    looks: int = 0  # for that transcript


class CarriedPart(Record):
    """A part that went with a tool call, until the transcript shows whether that call succeeded."""

    call: str
    entry: str  # the id of its entry in the ledger
    hashes: tuple[str, ...]  # of that entry's documents


class Context(
    Record,
    nested={
        "wanted": Want,
        "attempts": Attempt,
        "held": Held,
        "outdated": Held,
        "from_launch": Want,
        "announced": Announcement,
        "rewrite": Rewrite,
        "carried": CarriedPart,
        "guard": WriteGuard,
        "outbox": Outbox,
    },
):
    known: bool = False  # it has had its start
    epoch: int = 0  # compactions so far
    agent: str = ""
    wanted: Mapping[str, Want] = {}  # by `Want.key`
    attempts: Mapping[str, Attempt] = {}  # by `Want.key`
    dormant: tuple[str, ...] = ()  # keys of wanted rules that did not apply when they were last looked at
    held: Mapping[str, Held] = {}  # by `Document.identity`
    outdated: tuple[Held, ...] = ()  # earlier versions of those, which still take room
    covered: tuple[str, ...] = ()  # the `covers` of all that was sent
    resent: tuple[str, ...] = ()  # identities sent again after a cut, which is tried only once
    standing: str = ""
    from_launch: tuple[Want, ...] = ()  # what its launch found declared, should its own start find nothing
    mentions: Mapping[str, float] = {}  # when the user last named each agent or skill
    announced: Mapping[str, Announcement] = {}  # by `Want.group`
    notices: tuple[str, ...] = ()  # for the user, at the next event that can show them
    rewrite: Rewrite | None = None
    carried: tuple[CarriedPart, ...] = ()
    guard: WriteGuard | None = None
    outbox: Outbox = Outbox()

    # Questions

    def situation(self, call: HookCall) -> Situation:
        has = {*self.held, *self.covered}
        unread = self.guard.unread if self.guard else ()
        live = call if call.session else None
        situation = Situation(self.agent, bool(call.agent_id), has, call.session, unread, self.epoch, live)
        touched = dict.fromkeys(want.assumed_for for want in self.assumed if want.assumed_for)
        return situation.replace(unconfirmed=tuple(touched))

    def entry(
        self, host: str, call: HookCall, items: Iterable[Item] = (), kind: EntryKind | None = None
    ) -> Entry:
        """For the ledger; by default, about the call's last event."""
        return ledger.entry(host, call, kind or call.events[-1].kind, items, self.agent, self.epoch)

    @property
    def assumed(self) -> list[Want]:
        """What is left to the host, with no record of the host's to show that it arrived."""
        return [want for want in self.wanted.values() if want.is_assumed]

    def holds(self, document: Document) -> bool:
        """Its text, or another form of the same file that is no shorter."""
        held = self.held.get(document.identity)
        if held is None:
            return False
        if held.sha256 == document.sha256:
            return True
        return held.file_sha256 == document.file_sha256 and (held.whole or bool(document.shortened))

    def is_news(self, document: Document) -> bool:
        """Whether the context has yet to be told of this outcome."""
        last = self.attempts.get(document.want.key)
        if last is None:
            return True
        if document.failed or (document.status == "native" and not document.sha256):  # it was not read
            return last.status != document.status
        return document.status != "already"

    def recently_named(self, now: float) -> set[str]:
        return {label for label, when in self.mentions.items() if now - when < MENTION_SECONDS}

    @property
    def awaits_batch_end(self) -> bool:
        return bool(self.outbox.parts or self.guard or self.rewrite)

    # Events

    def events_of(self, call: HookCall) -> tuple[Event, ...]:
        """With a start in front, for a context that we meet midway or under a new agent."""
        if call.event(Start) or (self.known and call.agent in ("", self.agent)):
            return call.events
        return (Start(cause="resumed" if self.known else "new"), *call.events)

    def after(self, call: HookCall, profile: Profile, now: float) -> Context:
        """Without what the call shows to be lost or over."""
        context = self
        start = call.event(Start)
        if start:
            context = context.after_start(start.cause, call.intact)
        if start and start.cause == "resumed" and profile.reloads_on_resume:
            context = context.forgetting([key for key, want in context.wanted.items() if want.native])
            context = context.losing([identity for identity, held in context.held.items() if held.native])
        if context.known and call.agent not in ("", context.agent):
            wants = context.wanted.values()
            context = context.forgetting(
                [want.key for want in wants if want.owner and want.moment == "start"]
            )
        context = context.replace(known=True, agent=call.agent or context.agent)
        if call.event(Prompt):
            context = context._at_prompt(now, is_users=not call.agent_id)
        if context.guard and context.guard.is_over(call, now, host_ends_batches=profile.ends_batches):
            context = context.replace(guard=None)
        return context

    def _at_prompt(self, now: float, *, is_users: bool) -> Context:
        """What was about the last prompt, and never found a channel, is of no use any more."""
        context = self.forgetting([key for key, want in self.wanted.items() if want.lifetime == "once"])
        if not is_users:
            return context
        recent = {
            group: seen for group, seen in self.announced.items() if now - seen.time < SAME_PROMPT_SECONDS
        }
        return context.replace(announced=recent)

    def after_start(self, cause: StartCause, intact: Collection[str]) -> Context:
        def survives(held: Held) -> bool:
            if cause == "cleared":
                return False
            if held.sha256 in intact:
                return True
            return held.kept if cause == "compacted" else cause not in held.lost_on

        context = self.replace(
            held={identity: held for identity, held in self.held.items() if survives(held)},
            outdated=tuple(filter(survives, self.outdated)),
        )
        if cause not in ("compacted", "cleared"):
            return context
        returning = {}
        for key, want in self.wanted.items():
            if cause == "compacted" and _returns_after_compaction(want):
                # Only a rule that the host will not load again is both native and restored.
                returning[key] = _as_ours(want)
        return context.replace(
            epoch=self.epoch + 1,
            wanted=returning,
            attempts={},
            dormant=(),
            covered=(),
            resent=(),
            standing="",
            announced={},
            rewrite=None,
            carried=(),
            guard=None,
            outbox=self.outbox.replace(parts=()),
        )

    def awaiting_start(self) -> Context:
        """Its next event will ask the sources for all that comes with a start."""
        return self.replace(known=False)

    def resumed_as(self, agent: str) -> Context:
        """For answering one event from a state that cannot be stored, and so may be out of date."""
        return self.replace(known=True, agent=self.agent or agent, outbox=Outbox())

    # Wants

    def wanting(self, wants: Sequence[Want]) -> Context:
        if not wants:
            return self
        wanted, attempts = dict(self.wanted), dict(self.attempts)
        covers: list[str] = []
        for want in wants:
            before = wanted.get(want.key)
            if want.lifetime == "once" and not want.text:
                covers += want.covers  # it has nothing to send
            elif before is None or self._is_superseded(before, want):
                wanted[want.key] = want
                attempts.pop(want.key, None)
            elif want.key in self.dormant:
                wanted[want.key] = want
            else:
                known = [(cause.trigger, cause.text, cause.is_incidental) for cause in before.causes]
                more = [
                    each for each in want.causes if (each.trigger, each.text, each.is_incidental) not in known
                ]
                lifetime = (
                    "restored" if want.lifetime == "restored" and not before.native else before.lifetime
                )
                wanted[want.key] = before.replace(causes=(*before.causes, *more), lifetime=lifetime)
        raised = {want.key for want in wants}
        dormant = tuple(key for key in self.dormant if key not in raised)
        return self.replace(wanted=wanted, attempts=attempts, dormant=dormant)._covering(covers)

    def _is_superseded(self, before: Want, want: Want) -> bool:
        if (before.text, before.shape) != (want.text, want.shape):
            return True
        # No source asks whether a text that is there already is left out.
        last = self.attempts.get(want.key)
        return before.withheld != want.withheld and not (last and last.identity in self.held)

    def with_dormant(self, keys: Iterable[str]) -> Context:
        return self.replace(dormant=tuple(dict.fromkeys((*self.dormant, *keys))))

    def without_launch_wants(self) -> Context:
        return self.replace(from_launch=()) if self.from_launch else self

    def forgetting(self, keys: Collection[str]) -> Context:
        if not keys:
            return self
        gone = set(keys)
        return self.replace(
            wanted={key: want for key, want in self.wanted.items() if key not in gone},
            attempts={key: last for key, last in self.attempts.items() if key not in gone},
        )

    def _covering(self, keys: Iterable[str]) -> Context:
        return self.replace(covered=tuple(dict.fromkeys((*self.covered, *keys))))

    # Documents

    def having_read(self, documents: Sequence[Document]) -> Context:
        """A renamed file is still held, and one that had no room is named again each time that it changes."""
        held, attempts = dict(self.held), dict(self.attempts)
        by_hash = {each.sha256: identity for identity, each in held.items() if each.path}
        for document in documents:
            old_identity = by_hash.get(document.sha256, "")
            if old_identity in held and not held[old_identity].essence:  # an earlier release stored none
                held[old_identity] = held[old_identity].replace(essence=document.essence)
            is_new = document.path and document.identity not in held
            if is_new and old_identity in held and not os.path.lexists(held[old_identity].path):
                held[document.identity] = held.pop(old_identity).replace(
                    name=document.want.name, path=document.path
                )
            elif is_new and old_identity in held and held[old_identity].kept:
                # A subagent has it in its task from the parent's checkout, and finds it again in its own.
                held[document.identity] = held[old_identity].replace(
                    path=document.path, bytes=0, characters=0, wrapping=0
                )
            last = attempts.get(document.want.key)
            if last and last.status == "held" and last.sha256 not in ("", document.sha256):
                del attempts[document.want.key]
        return self.replace(held=held, attempts=attempts)

    def holding(self, documents: Sequence[Document], channel: Channel | None = None) -> Context:
        """`channel` is the one that they went by, if we sent them."""
        held, outdated = dict(self.held), list(self.outdated)
        covers: list[str] = []
        for document in documents:
            want = document.want
            covers += want.covers
            if want.lifetime == "once":
                continue
            earlier = held.get(document.identity)
            if earlier and earlier.sha256 != document.sha256:
                outdated.append(earlier)
            held[document.identity] = Held(
                name=want.name,
                source=want.source,
                path=document.path,
                sha256=document.sha256,
                file_sha256=document.file_sha256,
                whole=not document.shortened,
                bytes=0 if document.status == "already" else document.size,
                native=document.status == "native",
                lost_on=channel.lost_on if channel else (),
                kept=channel.kept if channel else False,
                essence=document.essence,
                is_copy=document.is_copy,
                note=want.note,
                characters=0 if document.status == "already" else len(document.text),
                wrapping=document.wrapping,
            )
        return self.replace(held=held, outdated=tuple(outdated))._covering(covers)

    def having_tried(
        self, documents: Sequence[Document], entry: str = "", listed: Sequence[str] = ()
    ) -> Context:
        """`listed` has the keys of the wants in the ledger's `entry`."""
        attempts = dict(self.attempts)
        positions = {key: position for position, key in enumerate(listed)}
        for document in documents:
            if document.want.key in self.wanted:
                attempts[document.want.key] = Attempt(
                    status=document.status,
                    identity=document.identity,
                    source=document.want.source,
                    path=document.path,
                    stamp=document.stamp,
                    bytes=document.size,
                    characters=len(document.text),
                    sha256=document.sha256,
                )
            if document.want.is_assumed and document.want.key in positions and document.want.key in attempts:
                key = document.want.key
                attempts[key] = attempts[key].replace(entry=entry, position=positions[key])
        done = [document.want.key for document in documents if document.want.lifetime == "once"]
        return self.replace(attempts=attempts).forgetting(done)

    def having_confirmed(self, want: Want, detail: str) -> Context:
        """The host's record has what we assumed that it would load."""
        return self.replace(wanted={**self.wanted, want.key: want.replace(is_assumed=False, detail=detail)})

    def having_refuted(self, want: Want, hosts_lines: tuple[int, ...]) -> Context:
        """The host's record has only these lines of it, or none, so the rest is due."""
        ours = _as_ours(want).replace(hosts_lines=hosts_lines, lifetime="restored")
        attempts = dict(self.attempts)
        last = attempts.pop(want.key, None)
        context = self.replace(wanted={**self.wanted, want.key: ours}, attempts=attempts)
        return context.losing([last.identity] if last else [])

    def losing(self, identities: Collection[str]) -> Context:
        return self.replace(held={key: held for key, held in self.held.items() if key not in identities})

    def without_stranded_copies(self) -> Context:
        """A copy is due again once its original is lost or says something else."""
        texts = {held.essence for held in self.held.values() if not held.is_copy}
        stranded = {key for key, held in self.held.items() if held.is_copy and held.essence not in texts}
        return self.losing(stranded) if stranded else self

    def after_cut(self, identities: Sequence[str]) -> Context:
        """They go again, but only once, since the cause may well be lasting."""
        context = self.losing([identity for identity in identities if identity not in self.resent])
        return context.replace(resent=tuple(dict.fromkeys((*self.resent, *identities))))

    def with_standing(self, text: str) -> Context:
        return self.replace(standing=f"{self.standing}\n{text}" if self.standing else text)

    # Parts, the guard, and what the user is told

    def queueing(self, parts: Sequence[Part]) -> Context:
        return self.with_outbox(self.outbox.replace(parts=(*self.outbox.parts, *parts)))

    def with_outbox(self, outbox: Outbox) -> Context:
        return self.replace(outbox=outbox)

    def carried_by(self, call: str, part: Part) -> Context:
        more = [
            CarriedPart(call, each.id, tuple(item.sha256 for item in each.documents)) for each in part.entries
        ]
        return self.replace(carried=(*self.carried, *more))

    def without_carriers(self, calls: Collection[str]) -> Context:
        return self.replace(carried=tuple(each for each in self.carried if each.call not in calls))

    def guarding(self, call: HookCall, sent: list[str], now: float, *, turned_back: bool) -> Context:
        if not (sent or turned_back):
            return self
        guard = self.guard or WriteGuard()
        return self.replace(guard=guard.noting(call, sent, now, turned_back=turned_back))

    def with_mentions(self, labels: Iterable[str], now: float) -> Context:
        return self.replace(mentions={**self.mentions, **dict.fromkeys(labels, now)})

    def having_announced(self, announcements: Mapping[str, Announcement]) -> Context:
        return self.replace(announced={**self.announced, **announcements})

    def with_notice(self, notice: str) -> Context:
        return self if notice in self.notices else self.replace(notices=(*self.notices, notice))

    def without_notices(self) -> Context:
        return self.replace(notices=())

    # Subagents

    def with_rewrite(self, rewrite: Rewrite | None) -> Context:
        return self.replace(rewrite=rewrite)

    def cloned_from(self, parent: Context) -> Context:
        return self.replace(
            wanted={**parent.wanted, **self.wanted},
            attempts={**parent.attempts, **self.attempts},
            held={**parent.held, **self.held},
            outdated=parent.outdated,
            covered=parent.covered,
        )


def _as_ours(want: Want) -> Want:
    if not (want.native or want.hosts_lines):
        return want
    return want.replace(native=False, is_assumed=False, assumed_for="", hosts_lines=(), detail="")


def _returns_after_compaction(want: Want) -> bool:
    if want.lifetime != "restored":
        return False
    # The start asks anew for what came with a start, but cannot see a rule that is on another branch.
    is_away = want.source == "rules" and not os.path.lexists(want.path or want.origin)
    return want.moment != "start" or is_away


# Storage. A path here has no extension, since the state, its lock and its markers share the name.


def path_of(host: str, session: str, agent_id: str = "") -> str:
    return session_path(host, session, "agent-" + safe_name(agent_id) if agent_id else "main")


def read(path: str) -> Context:
    """A missing or damaged file gives a blank context, so that things are repeated rather than omitted."""
    fields = jsontext.read_checked(path + ".json", VERSION)
    earlier = jsontext.read_checked(path + ".json", 1) if fields is None else None
    if earlier is not None:
        from kload.engine import context_version_1

        fields = context_version_1.upgraded(earlier)
    return Context.from_fields(fields or {})


def write(path: str, context: Context) -> None:
    jsontext.write_checked(path + ".json", context.as_fields(), VERSION)


def stage(path: str, context: Context) -> None:
    """Written, but not in effect until `publish`. Only the holder of the context's lock may do this."""
    write(path + ".next", context)


def publish(path: str) -> None:
    files.replace(path + ".next.json", path + ".json")
