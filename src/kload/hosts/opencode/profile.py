"""OpenCode as data, as measured on version 1.19.5."""

from __future__ import annotations

from kload.model import Channel, Profile, UserFolder

_MEASURED = 1_000_000  # no limit was found

SYSTEM = Channel("system prompt", "standing", 1_100_000, "bytes")
MESSAGE = Channel("message", "append", _MEASURED, "bytes", lost_on=("pruned",))
RESULT = Channel("tool result", "append", _MEASURED, "bytes", lost_on=("pruned",))
DENIAL = Channel("denial", "deny", _MEASURED, "bytes", lost_on=("pruned",))
STOP = Channel("stop", "deny", _MEASURED, "bytes", lost_on=("pruned",))

PROFILE = Profile(
    "opencode",
    "OpenCode",
    channels=(SYSTEM, MESSAGE, RESULT, DENIAL, STOP),
    user_folders=(
        UserFolder(
            "opencode-data", ".local/share/opencode", ("KLOAD_OPENCODE_DATA", "XDG_DATA_HOME/opencode")
        ),
    ),
    project_folder=".opencode",
    configs=("{opencode}/kload.json", ".opencode/kload.json"),
    command_dirs=(".opencode/commands", ".opencode/command", "{opencode}/commands", "{opencode}/command"),
    own_skills=("customize-opencode", "init", "review"),
    skill_dirs=(
        ".opencode/skills",
        ".opencode/skill",
        ".agents/skills",
        "{opencode}/skills",
        "{opencode}/skill",
        "{skills}",
    ),
    framed=True,
    ends_batches=True,
)

WRITERS = ("write", "edit", "multiedit", "apply_patch", "bash")
SEARCHERS = ("grep", "glob", "list")
# Nothing is due before a call that cannot write, so one process after it does for both moments.
WATCHED = {"before": ["task", *WRITERS], "after": ["skill", "read", *SEARCHERS, *WRITERS]}
# Any other tool, such as an MCP server's, is watched at both moments.
KNOWN = ["task", "skill", "read", *SEARCHERS, *WRITERS, "todowrite", "todoread", "webfetch", "websearch"]
KNOWN += ["codesearch", "question", "plan_enter", "plan_exit", "invalid", "loaded_skills"]

# The host cuts an MCP tool's result at these, after our text has joined it.
MCP_RESULT_BYTES = 50 * 1024
MCP_RESULT_LINES = 2_000
