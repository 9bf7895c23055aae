"""Grok as data, as measured on version 1.0.41."""

from __future__ import annotations

from kload.model import Channel, NativeRule, Profile, UserFolder

COMMANDS = 12  # per event; one more than the parts, so that a crash of one costs nothing
_ESCAPES = (("<system-reminder>", "<\\system-reminder>"), ("</system-reminder>", "<\\/system-reminder>"))

TOOL_CONTEXT = Channel("tool context", "append", 10_000, "chars", parts=COMMANDS - 1, escapes=_ESCAPES)
# A denial shares one command's 10,000 characters with the first part beside it.
BESIDE_DENIAL = Channel("tool context", "append", 8_400, "chars", parts=COMMANDS - 1, escapes=_ESCAPES)
DENIAL = Channel("denial", "deny", 1_590, "chars", escapes=_ESCAPES)
STOP = Channel("stop", "deny", 10_000, "chars")
# Grok drops a very long reply whole. 900 KB pass, and JSON may spell a text in three times its bytes.
TASK = Channel("task", "rewrite", 300_000, "bytes", kept=True)

PROFILE = Profile(
    "grok",
    "Grok",
    channels=(TOOL_CONTEXT, TASK, DENIAL, STOP),
    user_folders=(UserFolder("grok", ".grok", ("GROK_HOME",)),),
    project_folder=".grok",
    configs=("{grok}/kload.json", ".grok/kload.json"),
    skill_dirs=(".grok/skills", ".agents/skills", "{grok}/skills", "{skills}"),
    loads=(
        NativeRule("claude-rules", scoped=False, user=True, flat=True),
        NativeRule("claude-rules", scoped=True, user=True, flat=True),  # it ignores `paths`
        NativeRule("claude-md", scoped=False, user=True),
        NativeRule("agents-md", scoped=False),
    ),
    ends_batches=True,
)
