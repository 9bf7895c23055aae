"""The protocol's verdict on a manifest: errors make it invalid, warnings do not."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Collection
from typing import Any

from kload.codemap import reading
from kload.codemap.lenient import MAX_TRIGGER_LENGTH, MAX_TRIGGERS
from kload.codemap.reading import (
    ManifestFile,
    ProblemCode,
    Reader,
    Where,
    YamlMapping,
    items,
    mapping,
    mappings,
    moment,
    text,
)
from kload.codemap.units import Clock
from kload.model import Problem
from kload.store import files
from kload.store.text import did_you_mean

_ID = re.compile(r"[a-z0-9.-]+")
_VERSIONS = {f"0.{minor}" for minor in range(1, 33) if minor != 15}
_UNIT_RELATIONSHIPS = ("enables", "context", "supersedes", "contradicts", "depends_on", "governs")
_MANIFEST_RELATIONSHIPS = ("child", "foundation", "governs", "peer", "archive")
_SCOPES = ("global", "project", "module")
_APPROVAL_MECHANISMS = ("oauth_consent", "uma", "custom")
_SENSITIVITIES = ("public", "internal", "confidential", "restricted")
_ADVISED_VALUES = {
    "audience": "human agent developer architect operator devops",
    "kind": "knowledge schema service policy executable skill playbook",
    "format": "markdown pdf openapi json-schema jupyter html asciidoc rst vtt yaml json csv text",
    "update_frequency": "hourly daily weekly monthly rarely never",
    "access": "public authenticated restricted",
    "sensitivity": " ".join(_SENSITIVITIES),
}
_MAX_IDS_FOR_A_HINT = 500


def problems(path: str, reader: Reader) -> list[Problem]:
    """All that is wrong in this manifest and in those that it includes, by file and line."""
    found: list[Problem] = []
    top = reader.read(path)
    if top:
        reading.all_units(top, reader)  # so that the reader parses every included file
        for file in list(reader.parsed.values()):
            if file:
                found += _Validator(file, reader).validate()

    # The reader notices some of the same faults; on such a line, the validator's words are kept.
    lines_with_errors = {(problem.file, problem.line) for problem in found if problem.code == "manifest"}
    for problem in reader.problems:
        if (problem.file, problem.line) not in lines_with_errors or "YAML" in problem.message:
            found.append(problem)
    unique = {(problem.file, problem.line, problem.message): problem for problem in found}
    return sorted(unique.values(), key=lambda problem: (problem.file != path, problem.file, problem.line))


class _Validator:
    """Checks one file, with its keys spelt exactly as the protocol has them."""

    def __init__(self, file: ManifestFile, reader: Reader) -> None:
        self._file = file
        self._root = file.data
        self._units = mappings(file.data.get("units"))
        self._composition = mapping(file.data.get("composition"))
        self._included_ids = set(reading.included_units(file, reader))
        self._ids = self._included_ids | {text(unit.get("id")) for unit in self._units}
        sources = [text(include.get("source")) for include in mappings(self._composition.get("includes"))]
        self._has_remote_includes = any(reading.is_remote(source) for source in sources)
        self._problems: list[Problem] = []

    def validate(self) -> list[Problem]:
        self._check_encoding()
        self._check_root()
        self._check_linked_manifests()
        self._check_relationships()
        self._check_composition()
        self._check_shared_blocks((), self._root)
        self._check_units()
        self._check_successor_cycles()
        return self._problems

    def _report(self, where: Where, message: str, code: ProblemCode = "manifest") -> None:
        self._problems.append(self._file.problem(where, message, code))

    def _warn(self, where: Where, message: str) -> None:
        self._report(where, message, "manifest-warning")

    # Single values. Each may be absent.

    def _check_choice(self, where: Where, value: Any, known: Collection[str], code: ProblemCode) -> None:
        if value is not None and text(value) not in known:
            self._report(where, f"{where[-1]} is {text(value)!r}; use one of {', '.join(known)}", code)

    def _check_reference(self, where: Where, value: Any, ids: set[str]) -> None:
        # With a remote include, any id may be one that cannot be seen from here.
        if value is None or text(value) in ids or self._has_remote_includes:
            return
        message = f"{where[-1]} names the unknown unit {text(value)}"
        if len(ids) < _MAX_IDS_FOR_A_HINT:
            message += did_you_mean(text(value), ids)
        self._warn(where, message)

    def _check_date(self, where: Where, value: Any) -> None:
        if value is not None and moment(value) is None:
            self._warn(where, f"{where[-1]} is {text(value)!r}; write it as YYYY-MM-DD")

    # The file as a whole

    def _check_encoding(self) -> None:
        data, _ = files.read_stamped(self._file.path)
        if b"\0" in data or data.decode("utf-8", "ignore").encode() != data:
            self._report((), "is not UTF-8, so only kload reads it; save it as UTF-8")
        elif data.startswith(codecs.BOM_UTF8):
            self._warn((), "starts with a byte order mark; save it as plain UTF-8")

    def _check_root(self) -> None:
        root = self._root
        if not text(root.get("project")):
            self._report(("project",), "needs a `project` name")
        units = root.get("units") or []
        if not isinstance(units, list) or not (units or root.get("composition")):
            self._report(("units",), "needs a list of `units`")
        if "kcp_version" in root and text(root["kcp_version"]) not in _VERSIONS:
            self._warn(("kcp_version",), f"unknown kcp_version {text(root['kcp_version'])}")
        self._check_date(("updated",), root.get("updated"))

    def _check_linked_manifests(self) -> None:
        seen = set()
        for position, link in enumerate(mappings(self._root.get("manifests"))):
            where = ("manifests", position)
            name = text(link.get("id"))
            if not _ID.fullmatch(name):
                self._report((*where, "id"), "a manifest's id takes only a-z, 0-9, dots and hyphens")
            elif name in seen:
                self._report((*where, "id"), f"the manifest id {name} is used twice")
            seen.add(name)

            url = text(link.get("url"))
            needs_https = f"manifest {name} needs a url that starts with https://"
            if url.startswith("/"):  # the protocol's own samples have such paths
                self._warn((*where, "url"), needs_https)
            elif not url.startswith("https://"):
                self._report((*where, "url"), needs_https)
            kind = link.get("relationship")
            self._check_choice((*where, "relationship"), kind, _MANIFEST_RELATIONSHIPS, "manifest-warning")

    def _check_relationships(self) -> None:
        for position, relationship in enumerate(mappings(self._root.get("relationships"))):
            where = ("relationships", position)
            for end in ("from", "to"):
                self._check_reference((*where, end), relationship.get(end), self._ids)
            kind = relationship.get("type")
            self._check_choice((*where, "type"), kind, _UNIT_RELATIONSHIPS, "manifest-warning")

    def _check_composition(self) -> None:
        for key in ("overrides", "excludes"):
            for position, change in enumerate(mappings(self._composition.get(key))):
                where = ("composition", key, position, "id")
                self._check_reference(where, change.get("id"), self._included_ids)

    def _check_shared_blocks(self, where: Where, owner: YamlMapping) -> None:
        """The blocks that both the root and a unit may have."""
        sensitivity = mapping(owner.get("compliance")).get("sensitivity")
        self._check_choice((*where, "compliance", "sensitivity"), sensitivity, _SENSITIVITIES, "manifest")

        delegation = mapping(owner.get("delegation"))
        mechanism = mapping(delegation.get("human_in_the_loop")).get("approval_mechanism")
        mechanism_at = (*where, "delegation", "human_in_the_loop", "approval_mechanism")
        self._check_choice(mechanism_at, mechanism, _APPROVAL_MECHANISMS, "manifest")
        depth = delegation.get("max_depth")
        root_depth = mapping(self._root.get("delegation")).get("max_depth")
        if isinstance(depth, int) and isinstance(root_depth, int) and depth > root_depth:
            self._report((*where, "delegation", "max_depth"), f"max_depth is above the root's {root_depth}")

        temporal = mapping(owner.get("temporal"))
        for key in ("valid_from", "valid_until"):
            self._check_date((*where, "temporal", key), temporal.get(key))

    def _check_successor_cycles(self) -> None:
        positions = {}
        successors = {}
        for position, unit in enumerate(self._units):
            name = text(unit.get("id"))
            positions[name] = position
            successors[name] = text(mapping(unit.get("temporal")).get("superseded_by"))
        for name in positions:
            visited = set()
            # Each link is removed once followed, so a cycle is reported once and the walk ends.
            while successors.get(name):
                successor = successors.pop(name)
                visited.add(name)
                if successor in visited:
                    where = ("units", positions[name], "temporal", "superseded_by")
                    self._report(where, f"superseded_by leads from {successor} back to itself")
                name = successor

    # Each unit

    def _check_units(self) -> None:
        superseded = {text(unit.get("supersedes")) for unit in self._units}
        for relationship in mappings(self._root.get("relationships")):
            if relationship.get("type") == "supersedes":
                superseded.add(text(relationship.get("to")))
        seen = set()
        for position, unit in enumerate(self._units):
            where = ("units", position)
            name = text(unit.get("id"))
            if name and name in seen:
                self._warn((*where, "id"), f"the id {name} is used twice; the first unit wins")
            seen.add(name)
            self._check_required_fields(where, unit)
            self._check_shared_blocks(where, unit)
            self._check_values(where, unit)
            self._check_references(where, unit)
            self._check_id_and_triggers(where, unit)
            if name not in superseded:
                self._check_needs_no_successor(where, unit)
            self._check_fields_agree(where, unit)

    def _check_required_fields(self, where: Where, unit: YamlMapping) -> None:
        missing = [key for key in ("id", "path", "intent", "scope") if not text(unit.get(key))]
        if not unit.get("audience"):
            missing.append("audience")
        if missing:
            name = text(unit.get("id"))
            subject = f"unit {name}" if name else "this unit"
            self._report(where, f"{subject} needs {', '.join(missing)}")
        self._check_choice((*where, "scope"), unit.get("scope") or None, _SCOPES, "manifest")
        path = text(unit.get("path"))
        if path and reading.escapes(path):
            self._report((*where, "path"), f"{path} must be a relative path inside the manifest's folder")
        elif path and not os.path.lexists(reading.joined(self._file.folder, path)):
            self._report((*where, "path"), f"{path} does not exist", "broken-path")

    def _check_values(self, where: Where, unit: YamlMapping) -> None:
        for key, known in _ADVISED_VALUES.items():
            for value in items(unit.get(key)):
                self._check_choice((*where, key), value, known.split(), "manifest-warning")
        self._check_date((*where, "validated"), unit.get("validated"))
        strategy = mapping(unit.get("hints")).get("load_strategy")
        strategy_at = (*where, "hints", "load_strategy")
        if strategy == "always":
            self._warn(strategy_at, "`always` is not in the protocol; `eager` earns the same star")
        else:
            self._check_choice(strategy_at, strategy, ("eager", "lazy", "never"), "manifest-warning")

    def _check_references(self, where: Where, unit: YamlMapping) -> None:
        for other in items(unit.get("depends_on")):
            self._check_reference((*where, "depends_on"), other, self._ids)
        for block, key in (("hints", "summary_unit"), ("hints", "chunk_of"), ("temporal", "superseded_by")):
            self._check_reference((*where, block, key), mapping(unit.get(block)).get(key), self._ids)
        for position, dependency in enumerate(mappings(unit.get("external_depends_on"))):
            listed = [link.get("id") for link in mappings(self._root.get("manifests"))]
            if dependency.get("manifest") not in listed:
                message = f"the manifest {text(dependency.get('manifest'))} is not listed under `manifests`"
                self._warn((*where, "external_depends_on", position), message)

    def _check_id_and_triggers(self, where: Where, unit: YamlMapping) -> None:
        name = text(unit.get("id"))
        if name and not _ID.fullmatch(name):
            self._warn((*where, "id"), "an id takes only a-z, 0-9, dots and hyphens")
        lengths = [len(text(trigger)) for trigger in items(unit.get("triggers"))]
        if len(lengths) > MAX_TRIGGERS or max(lengths, default=0) > MAX_TRIGGER_LENGTH:
            message = f"only {MAX_TRIGGERS} triggers of {MAX_TRIGGER_LENGTH} characters each are read"
            self._warn((*where, "triggers"), message)

    def _check_needs_no_successor(self, where: Where, unit: YamlMapping) -> None:
        temporal = mapping(self._root.get("temporal")) | mapping(unit.get("temporal"))
        if temporal.get("superseded_by"):
            return
        if unit.get("deprecated") is True:
            self._warn((*where, "deprecated"), "is deprecated, but no unit supersedes it")
        elif Clock().is_after(moment(temporal.get("valid_until"))):
            self._warn((*where, "temporal"), "has expired, but no unit supersedes it")

    def _check_fields_agree(self, where: Where, unit: YamlMapping) -> None:
        if unit.get("auth_scope") and unit.get("access") != "restricted":
            self._warn((*where, "auth_scope"), "auth_scope counts only with `access: restricted`")
        if unit.get("access") in ("authenticated", "restricted") and not self._root.get("auth"):
            self._warn((*where, "access"), "access is limited, but the manifest has no `auth` block")
        if unit.get("not_for_strict") and not unit.get("not_for"):
            self._warn((*where, "not_for_strict"), "not_for_strict does nothing without not_for")
        discovery = mapping(unit.get("discovery"))
        confidence = discovery.get("confidence")
        is_confident = isinstance(confidence, (int, float)) and confidence >= 0.5
        if is_confident and discovery.get("verification_status") == "rumored":
            self._warn((*where, "discovery"), "a rumored unit needs a confidence below 0.5")
