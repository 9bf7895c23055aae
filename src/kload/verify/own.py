"""Prove one of the user's own definitions, copied with its knowledge into the sandbox."""

import os
import re
from collections.abc import Sequence
from functools import partial

from kload.declared import definitions
from kload.engine import knowledge
from kload.model import Document, Want
from kload.project import Project
from kload.store.places import safe_name
from kload.verify.arrival import arrival
from kload.verify.recording import Request
from kload.verify.samples import markdown
from kload.verify.scenarios import Checks, Failed, expect
from kload.verify.script import MAIN, Skill, Spawn, marker
from kload.verify.stage import Stage

_SETTINGS_THAT_SHAPE_DELIVERY = ("inject", "injectVia", "maxContextBytes", "maxFileBytes")
_CHILD = "child"


class Own:
    """A scenario with one row for each file that the definition declares."""

    def __init__(self, definition: definitions.Definition, wants: Sequence[Want], project: Project) -> None:
        self._definition = definition
        self._project = project
        self._documents = {want.name: knowledge.load(want, project) for want in wants}
        self._forks = bool(definition.fork_agent) and project.profile.prefers_user_skills
        self.ROWS = tuple(self._documents)

    def play(self, stage: Stage) -> Checks:
        name = safe_name(self._definition.name).lower()  # as a host may know its copy of an agent
        self._copy(stage, name)
        stage.install()
        if self._definition.kind == definitions.AGENT:
            request = partial(stage.run(Spawn(name, thread=_CHILD)).first, _CHILD)
        else:
            run = stage.run(Skill(name))
            request = partial(run.first, _CHILD) if self._forks else partial(run.turn, 1, MAIN)
        return {row: partial(lambda d: self._check(d, request()), d) for row, d in self._documents.items()}

    def _copy(self, stage: Stage, name: str) -> None:
        """Only what delivery reads is copied: a definition can also carry hooks, servers and commands."""
        readable = [document for document in self._documents.values() if document.text]
        files = dict(zip(_distinct_names(readable), (d.text for d in readable), strict=True))
        head = self._definition.read()
        body = re.sub(r"!(?=`)|(?<=```)!|(?<=~~~)!", "", head.body)  # the host would run these
        keys = {
            "name": name,
            "description": str(head.fields.get("description") or name),
            "knowledge_files": [*files],
        }
        if self._forks:
            keys["context"], body = "fork", f"{body}\n{marker(_CHILD)}\n"
        place = (
            f"agents/{name}.md" if self._definition.kind == definitions.AGENT else f"skills/{name}/SKILL.md"
        )
        project = {
            key: self._project[key] for key in _SETTINGS_THAT_SHAPE_DELIVERY if self._project.layer_of(key)
        }
        stage.box.write({f".claude/knowledge/{file}": text for file, text in files.items()})
        stage.box.write({f".claude/{place}": markdown(body, **keys), "~/.claude/kload.json": project})

    def _check(self, document: Document, request: Request) -> str:
        expect(document.text, f"{document.status}: {document.detail}")
        expect(self._project.injects, 'only displayed: set "inject": true in .claude/kload.json')
        found = arrival(document.text, request.text)
        expect(found.found, "did not arrive")
        if not found.whole:
            raise Failed(f"only the first {found.found:,} of {found.size:,} characters arrived")
        return ", ".join(filter(None, [f"{len(document.text.encode()):,} bytes", found.escaping]))


def _distinct_names(documents: Sequence[Document]) -> list[str]:
    names = [os.path.basename(document.path) for document in documents]
    return [name if names.count(name) == 1 else f"{index}-{name}" for index, name in enumerate(names)]
