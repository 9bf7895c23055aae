"""Texts whose every line is unique, so that a lost or repeated part cannot hide."""

import json
import math
from dataclasses import dataclass
from functools import cached_property

from kload.verify.recording import Request, arrival

_PLAIN_FILLER = "holds nothing but plain words, which every host counts alike"
_AWKWARD_FILLER = 'keeps `$HOME`, "quotes" and a \\ as they are: naïve café, 知識は全部届く, 🦉🧭'


@dataclass(frozen=True)
class Sample:
    name: str
    size: int = 300
    """The least size in UTF-8 bytes, or in characters if `plain`."""
    plain: bool = False

    @property
    def file(self) -> str:
        return f"{self.name}.md"

    @property
    def _tag(self) -> str:
        return f"~{self.name}~"

    @cached_property
    def text(self) -> str:
        filler = _PLAIN_FILLER if self.plain else _AWKWARD_FILLER
        line = f"Line {{:05}} of {self._tag} {filler}.\n"
        count = math.ceil(self.size / len(line.format(0).encode()))
        return "".join(line.format(number) for number in range(count))

    def lines_in(self, request: Request) -> int:
        return request.text.count(self._tag)

    def doubled_in(self, request: Request) -> bool:
        return self.lines_in(request) > self.text.count("\n")

    def fault_in(self, request: Request) -> str | None:
        """Why this text is not in the request whole and once, if it is not."""
        found = arrival(self.text, request.text)
        if self._tag not in request.text:
            return f"{self.file} did not arrive"
        if not found.whole:
            return f"{self.file} was cut after {found.found:,} of {found.size:,} characters"
        if self._tag in found.rest:
            return f"{self.file} arrived more than once"
        return None


def markdown(body: str, **frontmatter: object) -> str:
    keys = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in frontmatter.items())
    return f"---\n{keys}---\n{body}"


def knowledge(*samples: Sample) -> dict[str, str]:
    return {f".claude/knowledge/{sample.file}": sample.text for sample in samples}


def rule(sample: Sample, **when: object) -> dict[str, str]:
    return {f".claude/knowledge/{sample.file}": markdown(sample.text, **when)}


def agent(name: str, *samples: Sample, **keys: object) -> dict[str, str]:
    """An agent, with the knowledge that it declares."""
    return {f".claude/agents/{name}.md": _definition(name, samples, keys), **knowledge(*samples)}


def skill(name: str, *samples: Sample, **keys: object) -> dict[str, str]:
    return {f".claude/skills/{name}/SKILL.md": _definition(name, samples, keys), **knowledge(*samples)}


def _definition(name: str, samples: tuple[Sample, ...], keys: dict[str, object]) -> str:
    declared = {}
    if samples:
        declared["knowledge_files"] = [sample.file for sample in samples]
    return markdown(f"You are {name}.\n", name=name, description=f"Acts as {name}.", **declared, **keys)
