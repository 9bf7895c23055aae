"""Gemini CLI as data, as measured on version 0.72.0."""

from __future__ import annotations

from kload.model import Channel, Profile, UserFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass

_ESCAPES = (("<", "&lt;"), (">", "&gt;"))
RESULT_BYTES = 64 * 1024  # of a tool's result with our text
SHELL_RESULT_BYTES = 40_000

PROMPT = Channel("prompt", "append", 400_000, "bytes", escapes=_ESCAPES)
# A resumed history leaves out each message that starts with hook text, a slash or a question mark.
UNKEPT = Channel("unkept message", "append", 400_000, "bytes", escapes=_ESCAPES, lost_on=("resumed",))
REQUEST = Channel("request", "standing", 400_000, "bytes")
TASK = Channel("task", "rewrite", 1_100_000, "bytes")
STOP = Channel("stop", "deny", 400_000, "bytes")


def result(room: int = RESULT_BYTES) -> Channel:
    """Our text joins a tool's result, and the two are cut together."""
    return Channel(
        "tool result", "append", max(0, room - 200), "bytes", escapes=_ESCAPES, lost_on=("pruned",)
    )


def denial(*, in_subagent: bool = False) -> Channel:
    return Channel("denial", "deny", 65_000 if in_subagent else 400_000, "bytes", lost_on=("pruned",))


PROFILE = Profile(
    "gemini",
    "Gemini CLI",
    channels=(PROMPT, UNKEPT, REQUEST, TASK, result(), denial(), STOP),
    user_folders=(UserFolder("gemini", ".gemini", ("GEMINI_CLI_HOME/.gemini",)),),
    project_folder=".gemini",
    instruction_names=("GEMINI.md",),
    configs=("{gemini}/kload.json", ".gemini/kload.json"),
    own_skills=("antigravity-support", "skill-creator"),
    skill_dirs=(".agents/skills", ".gemini/skills", "{skills}", "{gemini}/skills"),
    framed=True,
    ends_batches=True,
)
