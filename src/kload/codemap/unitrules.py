"""What the protocol asks of each unit."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from kload.codemap import dates
from kload.codemap.lenient import MAX_TRIGGER_LENGTH, MAX_TRIGGERS
from kload.codemap.reading import ERROR, WARNING, Sheet, escapes, is_remote, items, joined, mapping, text
from kload.codemap.unit import Clock
from kload.model import Problem
from kload.store.text import did_you_mean

Where = tuple[str | int, ...]

ID = re.compile(r"[a-z0-9.-]+")
MISSING_FILE = "broken-path"
_SENSITIVITIES = ("public", "internal", "confidential", "restricted")
_ADVISED = {
    "audience": "human agent developer architect operator devops",
    "kind": "knowledge schema service policy executable skill playbook",
    "format": "markdown pdf openapi json-schema jupyter html asciidoc rst vtt yaml json csv text",
    "update_frequency": "hourly daily weekly monthly rarely never",
    "access": "public authenticated restricted",
    "sensitivity": " ".join(_SENSITIVITIES),
}


def every_unit(sheet: Sheet, units: list[Any], ids: set[str]) -> Iterator[Problem]:
    relationships = map(mapping, items(sheet.data.get("relationships")))
    replaced = {text(r.get("to")) for r in relationships if r.get("type") == "supersedes"}
    replaced |= {text(mapping(unit).get("supersedes")) for unit in units}
    seen = set()
    for position, unit in enumerate(map(mapping, units)):
        where, name = ("units", position), text(unit.get("id"))
        if name and name in seen:
            yield sheet.problem((*where, "id"), f"the id {name} is used twice; the first unit wins", WARNING)
        seen.add(name)
        yield from _required(sheet, where, unit)
        yield from shared_blocks(sheet, where, unit)
        yield from _values(sheet, where, unit)
        yield from _references(sheet, where, unit, ids)
        for key, message in _advice(sheet.data, unit, name in replaced):
            yield sheet.problem((*where, key), message, WARNING)


def choice(sheet: Sheet, where: Where, value: Any, known: Collection[str], code: str) -> Iterator[Problem]:
    if value is not None and text(value) not in known:
        yield sheet.problem(where, f"{where[-1]} is {text(value)!r}; use one of {', '.join(known)}", code)


def reference(sheet: Sheet, where: Where, value: Any, ids: set[str]) -> Iterator[Problem]:
    if value is not None and text(value) not in ids and not has_remote_includes(sheet):
        hint = did_you_mean(text(value), ids) if len(ids) < 500 else ""
        yield sheet.problem(where, f"{where[-1]} names the unknown unit {text(value)}{hint}", WARNING)


def has_remote_includes(sheet: Sheet) -> bool:
    """Then any id may be one that we cannot see."""
    includes = items(mapping(sheet.data.get("composition")).get("includes"))
    return any(is_remote(text(mapping(include).get("source"))) for include in includes)


def date(sheet: Sheet, where: Where, value: Any) -> Iterator[Problem]:
    if value is not None and dates.moment(value) is None:
        yield sheet.problem(where, f"{where[-1]} is {text(value)!r}; write it as YYYY-MM-DD", WARNING)


def shared_blocks(sheet: Sheet, where: Where, owner: dict[str, Any]) -> Iterator[Problem]:
    """The blocks that both the root and a unit may have."""
    sensitivity = mapping(owner.get("compliance")).get("sensitivity")
    yield from choice(sheet, (*where, "compliance", "sensitivity"), sensitivity, _SENSITIVITIES, ERROR)
    delegation = mapping(owner.get("delegation"))
    approval = (*where, "delegation", "human_in_the_loop", "approval_mechanism")
    mechanism = mapping(delegation.get("human_in_the_loop")).get("approval_mechanism")
    yield from choice(sheet, approval, mechanism, ("oauth_consent", "uma", "custom"), ERROR)
    depth, ceiling = delegation.get("max_depth"), mapping(sheet.data.get("delegation")).get("max_depth")
    if isinstance(depth, int) and isinstance(ceiling, int) and depth > ceiling:
        yield sheet.problem((*where, "delegation", "max_depth"), f"max_depth is above the root's {ceiling}")
    for key in ("valid_from", "valid_until"):
        yield from date(sheet, (*where, "temporal", key), mapping(owner.get("temporal")).get(key))


def _required(sheet: Sheet, where: Where, unit: dict[str, Any]) -> Iterator[Problem]:
    name, path = text(unit.get("id")), text(unit.get("path"))
    absent = [key for key in ("id", "path", "intent", "scope") if not text(unit.get(key))]
    if absent := absent + ([] if unit.get("audience") else ["audience"]):
        yield sheet.problem(where, f"{f'unit {name}' if name else 'this unit'} needs {', '.join(absent)}")
    yield from choice(
        sheet, (*where, "scope"), unit.get("scope") or None, ("global", "project", "module"), ERROR
    )
    if path and escapes(path):
        yield sheet.problem((*where, "path"), f"{path} must be a relative path inside the manifest's folder")
    elif path and not os.path.lexists(joined(sheet.folder, path)):
        yield sheet.problem((*where, "path"), f"{path} does not exist", MISSING_FILE)


def _values(sheet: Sheet, where: Where, unit: dict[str, Any]) -> Iterator[Problem]:
    for key, known in _ADVISED.items():
        for value in items(unit.get(key)):
            yield from choice(sheet, (*where, key), value, known.split(), WARNING)
    yield from date(sheet, (*where, "validated"), unit.get("validated"))
    strategy, place = mapping(unit.get("hints")).get("load_strategy"), (*where, "hints", "load_strategy")
    if strategy == "always":
        yield sheet.problem(place, "`always` is not in the protocol; `eager` earns the same star", WARNING)
    else:
        yield from choice(sheet, place, strategy, ("eager", "lazy", "never"), WARNING)


def _references(sheet: Sheet, where: Where, unit: dict[str, Any], ids: set[str]) -> Iterator[Problem]:
    for other in items(unit.get("depends_on")):
        yield from reference(sheet, (*where, "depends_on"), other, ids)
    for block, key in (("hints", "summary_unit"), ("hints", "chunk_of"), ("temporal", "superseded_by")):
        yield from reference(sheet, (*where, block, key), mapping(unit.get(block)).get(key), ids)
    for position, link in enumerate(map(mapping, items(unit.get("external_depends_on")))):
        if link.get("manifest") not in [mapping(m).get("id") for m in items(sheet.data.get("manifests"))]:
            message = f"the manifest {text(link.get('manifest'))} is not listed under `manifests`"
            yield sheet.problem((*where, "external_depends_on", position), message, WARNING)


def _advice(root: dict[str, Any], unit: dict[str, Any], replaced: bool) -> Iterator[tuple[str, str]]:
    if text(unit.get("id")) and not ID.fullmatch(text(unit["id"])):
        yield "id", "an id takes only a-z, 0-9, dots and hyphens"
    triggers = items(unit.get("triggers"))
    if len(triggers) > MAX_TRIGGERS or any(len(text(trigger)) > MAX_TRIGGER_LENGTH for trigger in triggers):
        yield "triggers", f"only {MAX_TRIGGERS} triggers of {MAX_TRIGGER_LENGTH} characters each are read"
    temporal = mapping(root.get("temporal")) | mapping(unit.get("temporal"))
    if not (replaced or temporal.get("superseded_by")):
        if unit.get("deprecated") is True:
            yield "deprecated", "is deprecated, but no unit supersedes it"
        elif Clock().is_after(dates.moment(temporal.get("valid_until"))):
            yield "temporal", "has expired, but no unit supersedes it"
    if unit.get("auth_scope") and unit.get("access") != "restricted":
        yield "auth_scope", "auth_scope counts only with `access: restricted`"
    if unit.get("access") in ("authenticated", "restricted") and not root.get("auth"):
        yield "access", "access is limited, but the manifest has no `auth` block"
    if unit.get("not_for_strict") and not unit.get("not_for"):
        yield "not_for_strict", "not_for_strict does nothing without not_for"
    discovery = mapping(unit.get("discovery"))
    confidence = discovery.get("confidence")
    if (
        discovery.get("verification_status") == "rumored"
        and isinstance(confidence, (int, float))
        and confidence >= 0.5
    ):
        yield "discovery", "a rumored unit needs a confidence below 0.5"
