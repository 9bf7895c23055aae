"""Codex as data, as measured on version 0.177.3."""

from __future__ import annotations

from kload.model import Channel, NativeRule, Profile, UserFolder

# Our hook entries lift the host's limit, which would cut at 10,000 bytes.
CONTEXT = Channel("context", "append", 1_200_000, "bytes")
DENIAL = Channel("denial", "deny", 1_200_000, "bytes")
# No entry can lift the limit at a stop.
STOP = Channel("stop", "deny", 10_000, "bytes", escapes=(("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")))

PROFILE = Profile(
    "codex",
    "Codex",
    channels=(CONTEXT, DENIAL),
    user_folders=(UserFolder("codex", ".codex", ("KLOAD_CODEX_DIR", "CODEX_HOME")),),
    project_folder=".codex",
    instruction_names=("AGENTS.override.md",),
    configs=("{codex}/kload.json", ".codex/kload.json"),
    skill_dirs=(".agents/skills", ".codex/skills", "{skills}", "{codex}/skills"),
    loads=(NativeRule("agents-md", scoped=False, user=True, unless=("AGENTS.override.md",)),),
    framed=True,
)
