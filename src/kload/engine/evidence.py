"""Where `sent` becomes `received` or `cut`, on the evidence of the host's own transcript."""

from __future__ import annotations

from kload import registry
from kload.engine.ledger import OPENING_CHARACTERS, Proof
from kload.record import Record
from kload.store.text import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from kload.engine.ledger import Entry, Item


class Sighting(Record):
    """A place in a transcript's texts where a part begins."""

    text_number: int
    position: int
    is_whole: bool


def sightings(proof: Proof, texts: list[str]) -> list[Sighting]:
    found = []
    for number, text in enumerate(texts):
        start = text.find(proof.head)
        while start >= 0:
            opening = text[start : start + min(OPENING_CHARACTERS, proof.length)]
            if sha256(opening)[:16] == proof.opening:
                found.append(
                    Sighting(number, start, sha256(text[start : start + proof.length]) == proof.sha256)
                )
            start = text.find(proof.head, start + 1)
    return found


def joined(entries: Iterable[Entry]) -> list[Entry]:
    """Deliveries and compactions, with what later adoptions and receipts say of them filled in."""
    by_id: dict[str, Entry] = {}
    ids_by_context: dict[tuple[str, str], list[str]] = {}
    for entry in entries:
        target = by_id.get(entry.of)
        if entry.event not in ("adoption", "receipt"):
            by_id[entry.id] = entry
            ids_by_context.setdefault((entry.session, entry.agent_id), []).append(entry.id)
        elif target and entry.event == "adoption":
            # What a launch could not send has an entry of its own, which moves too.
            for each in ids_by_context.pop((target.session, target.agent_id), [target.id]):
                by_id[each] = by_id[each].replace(
                    session=entry.session, agent_id=entry.agent_id, transcript=entry.transcript
                )
        elif target:
            by_id[target.id] = _with_verdicts(target, entry.verdicts)
    return list(by_id.values())


def _with_verdicts(entry: Entry, verdicts: Sequence[Sequence[str] | None]) -> Entry:
    documents = list(entry.documents)
    for index, verdict in enumerate(verdicts[: len(documents)]):
        if verdict and documents[index].status != "received":
            documents[index] = documents[index].replace(status=verdict[0], detail=verdict[1])
    return entry.replace(documents=tuple(documents))


def receipts(entries: list[Entry]) -> list[Entry]:
    """Verdicts on what is still `sent` in joined entries. Join the two to have them filled in."""
    contexts: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        if entry.transcript:
            contexts.setdefault((entry.host, entry.transcript), []).append(entry)
    found = []
    for (host, transcript), group in contexts.items():
        items = [item for entry in group for item in entry.documents]
        if not any(item.status == "sent" for item in items):
            continue
        texts = registry.transcript_texts(host, transcript)
        if not texts:
            continue
        is_whole = _find_parts(items, texts)
        for entry in group:
            verdicts = [_verdict(item, is_whole) for item in entry.documents]
            if any(verdicts):
                found.append(
                    entry.replace(
                        id=entry.id + "r", event="receipt", documents=(), of=entry.id, verdicts=verdicts
                    )
                )
    return found


def _find_parts(items: list[Item], texts: list[str]) -> dict[str, bool]:
    """By the id of each part that is there: whether it is whole. One sighting proves only one sending."""
    proofs = {proof.id: proof for item in items for proof in item.parts}
    seen = {part_id: sightings(proof, texts) for part_id, proof in proofs.items()}
    found: dict[str, bool] = {}
    taken = set()
    for whole in (True, False):
        for part_id, places in seen.items():
            for place in places:
                key = (place.text_number, place.position)
                if part_id not in found and place.is_whole == whole and key not in taken:
                    found[part_id] = whole
                    taken.add(key)
    return found


def _verdict(item: Item, is_whole: dict[str, bool]) -> list[str] | None:
    """Its new status and detail."""
    if item.status != "sent" or not item.parts:
        return None
    seen = [is_whole.get(part.id) for part in item.parts]
    if all(seen):
        is_escaped = any(part.escaped for part in item.parts)
        return ["received", "the host escaped some characters" if is_escaped else ""]
    if False in seen:
        return ["cut", "the host kept only some of the text"]
    if True in seen:
        return ["cut", f"{seen.count(None)} of its {len(seen)} parts did not reach the host"]
    return None
