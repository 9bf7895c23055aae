"""OpenCode's wiring: one plugin file, which registers Claude's agents by itself."""

from __future__ import annotations

import json
from importlib import resources

from kload.hosts import commands
from kload.hosts.lint import LintFacts
from kload.hosts.opencode import agents, host_settings
from kload.hosts.wiring import Edit, Folders, Member, OwnFile, Scope, TrustState, Wiring
from kload.project import Project

# Add the SHA-256 of each new version of the shim, and remove none: any other text is the user's edit.
_SHIMS = (
    "67c796dc7c88b3af292bf6d3adbd16cfc2bbc393e27e09009b037e8cf4b6ec8f",
    "7a9bce6d20eb1295a2ea341aa548cb490bedc81d5ec8b1adfafa229c6beed0dd",
    "d76e95bfd41a534a6f51d1f519321e0b09944707dd4e6b32fdd430091c8505da",
    "06bd85170aac7fd919f29f68b74a7e2d8effbd462f1f34caf6416a5f4c640a94",
    "9e35e3ed0be68bc240e91140d88ff8e4c9008598b80ab7a636d8a5db95b6d559",
)


def _hooks(scope: Scope) -> list[Edit]:
    assets = resources.files("kload").joinpath("assets/opencode")
    plugin = assets.joinpath("kload.js").read_text(encoding="utf-8")
    if scope == "user":
        return [OwnFile("{opencode}/plugins/kload.js", plugin, _SHIMS)]
    light = assets.joinpath("kload-light.js").read_text(encoding="utf-8")
    return [OwnFile(".opencode/plugins/kload.js", plugin, _SHIMS, light)]


def _mcp(scope: Scope) -> list[Edit]:
    # The host merges all the configuration files that it finds, so a user's opencode.jsonc still counts.
    path = "{opencode}/opencode.json" if scope == "user" else "opencode.json"
    value, other = ({"type": "local", "command": list(line)} for line in commands.mcp_commands(path))
    return [Member(path, ("mcp", "kload"), value, earlier=(other,))]


def _probe(cwd: str) -> tuple[str, str]:
    payload = {"protocol": 1, "event": "request", "start": "new", "session": "doctor", "cwd": cwd}
    return commands.posix("opencode"), json.dumps(payload)


def _trust(project: Project, scope: Scope) -> TrustState:
    switches = ["OPENCODE_PURE"]
    if scope == "project":
        switches.append("OPENCODE_DISABLE_PROJECT_CONFIG")
    for variable in switches:
        if host_settings.is_set(variable):
            return TrustState(False, f"unset {variable}")
    return TrustState(True)


WIRING = Wiring(
    program="opencode",
    signs=Folders(user="{opencode}", project=".opencode"),
    more_signs=("opencode.json", "opencode.jsonc"),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    trust=_trust,
    review_agent=agents.review,
    tolerates=("BOM", "comments", "trailing commas"),
    instruction_files=("AGENTS.md", "CLAUDE.md"),
    reads_first_only=True,
    lint=LintFacts(
        skips_skills=(
            "utf-16",
            "blank-start",
            "no-frontmatter",
            "no-name",
            "no-description",
            "key-case",
            "repeated-key",
            "file-case",
            "flat",
            "not-yaml",
        ),
        skill_bytes=50 * 1024,
        skill_lines=2_000,
    ),
)
