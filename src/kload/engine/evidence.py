"""Where `sent` becomes `received` or `cut`, on the evidence of the host's own transcript."""

from __future__ import annotations

from kload.engine import ledger, proof

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    Record = dict[str, Any]
    Reader = Callable[[str, str], list[str] | None]  # a host's name and a transcript's path to its texts

_DISPLACED = "the host did not use the rewritten task; another hook may have replaced it"


def joined(records: Iterable[Record]) -> list[Record]:
    """Deliveries and compactions, with what later adoptions and receipts say of them filled in."""
    by_id: dict[str, Record] = {}
    by_context: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        target = by_id.get(str(record.get("of")))
        if record["event"] not in (ledger.ADOPTION, ledger.RECEIPT):
            by_id[record["id"]] = record
            by_context.setdefault((record["session"], record["agent_id"]), []).append(record)
        elif target and record["event"] == ledger.ADOPTION:
            # What a spawn could not send has a record of its own.
            for each in by_context.pop((target["session"], target["agent_id"]), [target]):
                each.update({key: record[key] for key in ("session", "agent_id", "transcript")})
        elif target:
            for document, verdict in zip(target["documents"], record.get("verdicts", ()), strict=False):
                if verdict and document["status"] != "received":
                    document["status"], document["detail"] = verdict
    return list(by_id.values())


def settle(records: list[Record], read: Reader) -> list[Record]:
    """Judge what is still `sent` in joined records, in place, and return receipts that keep the verdicts."""
    contexts: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        if record["transcript"]:
            contexts.setdefault((record["host"], record["transcript"]), []).append(record)
    receipts = []
    for (host, transcript), group in contexts.items():
        if not any(d["status"] == "sent" for record in group for d in record["documents"]):
            continue
        if texts := read(host, transcript):
            whole = _find_parts(group, texts)
            for record in group:
                verdicts = [_verdict(document, whole) for document in record["documents"]]
                for document, verdict in zip(record["documents"], verdicts, strict=True):
                    if verdict:
                        document["status"], document["detail"] = verdict
                if any(verdicts):
                    receipts.append(_receipt(record, verdicts))
    return receipts


def _receipt(record: Record, verdicts: list[tuple[str, str] | None]) -> Record:
    kept = {"id": record["id"] + "r", "event": ledger.RECEIPT, "of": record["id"], "documents": []}
    return record | kept | {"verdicts": verdicts}


def _find_parts(records: list[Record], texts: list[str]) -> dict[str, bool]:
    """By part id: whether it is whole. A place in the transcript proves only one of two equal sendings."""
    parts = {part["id"]: part for record in records for d in record["documents"] for part in d["parts"]}
    places = {part_id: list(proof.sightings(part, texts)) for part_id, part in parts.items()}
    found: dict[str, bool] = {}
    taken = set()
    for wanted_whole in (True, False):
        for part_id, sightings in places.items():
            place = next((p for p, whole in sightings if whole == wanted_whole and p not in taken), None)
            if place and part_id not in found:
                found[part_id] = wanted_whole
                taken.add(place)
    return found


def _verdict(document: Record, whole: dict[str, bool]) -> tuple[str, str] | None:
    if document["status"] != "sent" or not document["parts"]:
        return None
    seen = [whole.get(part["id"]) for part in document["parts"]]
    if all(seen):
        escaped = any(part.get("escaped") for part in document["parts"])
        return "received", "the host escaped some characters" if escaped else ""
    if False in seen:
        return "cut", "the host kept only some of the text"
    if True in seen:
        return "cut", f"{seen.count(None)} of its {len(seen)} parts did not reach the host"
    return None


def displaced(count: int) -> list[tuple[str, str] | None]:
    return [("cut", _DISPLACED)] * count
