"""What a host skips or cuts without a word, as data for `kload check`. Delivery needs none of it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

MAX_DESCRIPTION = 1_024  # characters, by the Agent Skills specification

# Ways of writing or saving an agent or skill that kload reads, and some host does not.
# tests/wire/test_check.py holds each host's lists against the real host.
Flaw = Literal[
    "bom",
    "utf-16",
    "cp1252",
    "blank-start",
    "no-frontmatter",
    "no-name",
    "no-description",
    "key-case",
    "repeated-key",
    "long-description",
    "file-case",  # skill.md instead of SKILL.md
    "flat",  # NAME.md instead of NAME/SKILL.md
    "bare-colon",
    "not-yaml",
]


@dataclass(frozen=True)
class LintFacts:
    """Folders are from the project's root. A limit of 0 is no limit."""

    skips_skills: Collection[Flaw] = ()
    skips_agents: Collection[Flaw] = ()
    own_agent_endings: tuple[str, ...] = ()  # of agent files that no other host reads
    own_agent_folder: str = ""  # no other host reads the agents below it
    strict_agent_folder: str = ""  # an agent there is skipped for any key that the host does not know
    toml_agent_folder: str = ""
    variant_skill_folder: str = ""  # a skill below it is this host's version of the one in .claude
    skill_bytes: int = 0  # of a SKILL.md that reach a model that picks the skill itself
    skill_lines: int = 0
    skill_listing_characters: int = 0  # of its list of skills, in a window of 200,000 tokens
    cuts_instructions: bool = False  # those from the root down to a session's folder share a limit
    exclusion_files: tuple[str, ...] = ()  # its JSON settings, which can keep instruction files out
    exclusion_key: str = ""  # there, the list of globs, which it holds against absolute paths
