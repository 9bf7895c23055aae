"""Scenarios: each sets up one project, runs a host in it, and checks several rows of the evidence table."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from kload.declared import definitions
from kload.engine import read
from kload.model import Document, Want
from kload.project import Project
from kload.store import safe_name
from kload.store.text import counted
from kload.verify import samples
from kload.verify.recording import Request, Run, arrival
from kload.verify.samples import Sample, markdown
from kload.verify.script import (
    Compact,
    EndTurn,
    Meanwhile,
    Read,
    Search,
    Shell,
    Skill,
    SpawnAgent,
    Write,
    marker,
)
from kload.verify.stage import Stage

RowCheck = Callable[[], str | None]
"""It passes by returning, with a note if it has one."""
RowChecks = Mapping[str, RowCheck]


@dataclass(frozen=True)
class Scenario:
    rows: tuple[str, ...]
    run: Callable[[Stage], RowChecks]


class CheckFailed(Exception):
    """The requests do not show what they should."""


class FellShort(CheckFailed):
    """The row was not met, but nothing was lost in silence. Only this can be a host's known limit."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise CheckFailed(otherwise)


def fault(request: Request, expected: Sequence[Sample]) -> str | None:
    """Why one of the samples is not in the request whole and once, if so."""
    for sample in expected:
        reason = sample.fault_in(request)
        if reason:
            return reason
    return None


def arrives(requests: Sequence[Request], *expected: Sample) -> str | None:
    """The samples are whole and once in one of these requests, and in none twice. Notes any delay."""
    expect(requests, "the host made no such request")
    for sample in expected:
        for request in requests:
            expect(not sample.doubled_in(request), f"{sample.file} arrived more than once")
    for delay, request in enumerate(requests):
        if not fault(request, expected):
            return _delay_note(delay)
    fullest = max(requests, key=lambda request: sum(sample.lines_in(request) for sample in expected))
    raise CheckFailed(fault(fullest, expected))


def arrives_at_once(requests: Sequence[Request], *expected: Sample) -> None:
    late = arrives(requests, *expected)
    if late:
        raise FellShort(late)


def holds_at_once(requests: Sequence[Request], text: str, what: str) -> None:
    for delay, request in enumerate(requests):
        if text in request.text:
            if delay:
                raise FellShort(_delay_note(delay))
            return
    raise CheckFailed(f"{what} did not arrive")


def _delay_note(delay: int) -> str | None:
    return f"arrives {counted(delay, 'tool call')} later" if delay else None


AGENT_FILES = (Sample("first", 60_000), Sample("second", 35_000), Sample("third", 5_000))
SKILL_FILES = (Sample("manual", 45_000), Sample("appendix", 5_000))
_PYTHON_RULE = Sample("python")
_TWO_CALLS = (Shell("echo one"), Shell("echo two"))
"""Two tool calls, since some hosts can deliver only at one."""


def _declared(stage: Stage) -> RowChecks:
    """What an agent or a skill declares: at a spawn, in parallel, at a skill's load, and after compaction."""
    stage.box.write(
        {
            ".claude/kload.json": {"inject": True},
            "app.py": "pass\n",
            **samples.agent("reviewer", *AGENT_FILES),
            **samples.skill("helper", *SKILL_FILES),
            **samples.rule(_PYTHON_RULE, paths=["*.py"]),
        }
    )
    stage.install()
    run = stage.run(
        SpawnAgent("reviewer", *_TWO_CALLS, Compact(), *_TWO_CALLS, thread="alone"),
        Read("app.py"),
        [SpawnAgent("reviewer", Read("app.py"), thread=thread) for thread in ("left", "right")],
        Skill("helper"),
        *_TWO_CALLS,
        Compact(),
        *_TWO_CALLS,
    )

    def agent() -> None:
        arrives_at_once([run.first("alone")], *AGENT_FILES)
        leaked = any(sample.lines_in(run.turn(1)) for sample in AGENT_FILES)
        expect(not leaked, "the parent was sent the subagent's knowledge too")

    def parallel() -> None:
        for thread in ("left", "right"):
            arrives_at_once(run.turns(thread), *AGENT_FILES)
        for thread in ("left", "right"):
            arrives_at_once([run.turn(1, thread)], _PYTHON_RULE)

    def agent_compaction() -> str | None:
        run.turn(5, "alone")  # raises if the subagent did not get to the end of its script
        if not any(request.kind == "compaction" and request.thread == "alone" for request in run.requests):
            raise FellShort("it did not compact a subagent whose context was full")
        return arrives(run.since_compaction("alone"), *AGENT_FILES)

    return {
        "agent": agent,
        "parallel": parallel,
        "skill": lambda: arrives_at_once([run.turn(index) for index in (4, 5, 6)], *SKILL_FILES),
        "agent-compaction": agent_compaction,
        "skill-compaction": lambda: arrives(run.since_compaction(), *SKILL_FILES),
    }


_VOLUMES = [Sample(f"volume{number}", 100_000) for number in range(10)]
_READERS = {f"reader{count}": _VOLUMES[:count] for count in (1, 2, 5, 10)}


def _reach(stage: Stage) -> RowChecks:
    """How far declared knowledge reaches: from a subfolder, and in size."""
    # Only the user, not a project, may raise a limit.
    stage.box.write({"~/.claude/kload.json": {"maxContextBytes": 1_048_576}})
    stage.box.write({".claude/kload.json": {"inject": True}, "src/app.py": "pass\n"})
    stage.box.write(samples.rule(_PYTHON_RULE, paths=["src/*.py"]))
    for name, volumes in _READERS.items():
        stage.box.write(samples.agent(name, *volumes))
    stage.install()
    in_subfolder = stage.run(Read("src/app.py"), SpawnAgent("reader1"), cwd="src")
    run = stage.run(*[SpawnAgent(name) for name in _READERS])

    def subfolder() -> None:
        arrives_at_once([in_subfolder.turn(1)], _PYTHON_RULE)
        if not in_subfolder.turns("reader1"):
            raise FellShort("rules arrive, but the agent cannot be started")
        arrives_at_once([in_subfolder.first("reader1")], _VOLUMES[0])

    def largest() -> str:
        arrives_at_once([run.first("reader1")], _VOLUMES[0])
        whole = 0
        for name, volumes in _READERS.items():
            request = run.first(name)
            for volume in volumes:
                named = volume.file in request.text
                expect(named, f"of {len(volumes)} files, {volume.file} is not even named")
            if not fault(request, volumes):
                whole = len(volumes)
        return f"{whole * 100:,} KB"

    return {"subfolder": subfolder, "largest": largest}


_CORE = Sample("core")


def _activation(stage: Stage) -> RowChecks:
    """A skill that the user names, and the managed block's locators."""
    box = stage.box
    box.write({".claude/kload.json": {"inject": True}, **samples.skill("helper", *SKILL_FILES)})
    stage.install()
    typed = stage.run(*_TWO_CALLS, skill="helper")

    def directed_core() -> str:
        instructions = stage.launch.instruction_file
        rule = samples.rule(_CORE, always=True)
        [core] = rule  # its path
        box.write({**rule, instructions: "# Notes\n"})
        made = box.kload("init", "--block", "--yes")
        expect(made.exit_code == 0, f"`kload init --block` failed: {made.stderr.strip()}")
        box.env["KLOAD_OFF"] = "1"  # the block is for places where no hook runs
        run = stage.run(Read(core))
        block = box.path(instructions).read_text(encoding="utf-8")
        locators = [path for path in re.findall(r"`([^`\s]+)`", block) if core.startswith(path)]
        expect(locators, f"the block in {instructions} has no locator for {core}")
        expect(f"`{locators[0]}`" in run.first().text, f"the host did not load the block in {instructions}")
        expect(not _CORE.lines_in(run.first()), "the text was there before the read")
        expect(_CORE.lines_in(run.turn(1)) == _CORE.text.count("\n"), "the read did not return the text")
        return "scripted read"

    return {
        "explicit-skill": lambda: arrives_at_once(typed.turns(), *SKILL_FILES),
        "directed-core": directed_core,
    }


_SQL = Sample("sql", 30_000, plain=True)
_SQL_RULE = {".cursor/rules/sql.mdc": f"---\nglobs: db/**/*.sql\nalwaysApply: false\n---\n{_SQL.text}"}

_BILLING = Sample("billing")
_ROOT = Sample("root")
# Plain, because hosts escape the rules that they load themselves in ways of their own.
_CLAUDE = Sample("claude", plain=True)
_COPILOT = Sample("copilot", plain=True)
_NESTED = Sample("nested", plain=True)
_NATIVE = (_CLAUDE, _COPILOT, _NESTED)


def _rules(stage: Stage) -> RowChecks:
    """Rules of each kind, through a resume and a compaction."""
    stage.box.write(
        {
            ".claude/kload.json": {"ruleSources": ["claude", "cursor", "copilot", "agents-md"]},
            **_SQL_RULE,
            **samples.rule(_CORE, always=True),
            **samples.rule(_BILLING, keywords=["invoice"]),
            ".claude/rules/api.md": markdown(_CLAUDE.text, paths=["api/**"]),
            ".github/instructions/api.instructions.md": markdown(_COPILOT.text, applyTo="api/**"),
            "AGENTS.md": _ROOT.text,
            "api/AGENTS.md": _NESTED.text,
            "api/app.py": "pass\n",
            "db/README": "Migrations.\n",
        }
    )
    stage.install()
    run = stage.run(Write("db/001.sql"), Read("api/app.py"), _TWO_CALLS[0], prompt="Add the invoice table.")
    resumed = stage.run(_TWO_CALLS[0], Compact(), *_TWO_CALLS, resume=True)

    def path_rule() -> None:
        expect(not _SQL.lines_in(run.first()), "the rule came before any file of its own was touched")
        arrives_at_once(run.turns()[1:], _SQL)

    def native_rule() -> None:
        arrives_at_once(run.turns()[2:], *_NATIVE)
        expect(not _ROOT.doubled_in(run.last()), "the root AGENTS.md arrived more than once")

    def resume() -> None:
        expect("invoice table" in resumed.first().text, "the host did not resume the session")
        for sample in (_SQL, _CORE, _BILLING, _ROOT, *_NATIVE):
            expect(not sample.doubled_in(resumed.turn(1)), f"{sample.file} arrived more than once")
        arrives([resumed.first(), resumed.turn(1)], _CORE)

    def stable_prefix() -> None:
        arrives(run.turns(), _SQL)
        expect(len({request.system for request in run.turns()}) == 1, "the system prompt changed")

    return {
        "automatic-core": lambda: arrives_at_once(run.turns(), _CORE),
        "path-rule": path_rule,
        "keyword-rule": lambda: arrives_at_once(run.turns(), _BILLING),
        "native-rule": native_rule,
        "rule-compaction": lambda: arrives(resumed.since_compaction(), _CORE, _BILLING, _SQL),
        "resume": resume,
        "stable-prefix": stable_prefix,
    }


def _guard(stage: Stage) -> RowChecks:
    """Writes that are turned back until the model has had their rule."""
    settings = {"ruleSources": ["cursor"], "guardWrites": True}
    stage.box.write({".claude/kload.json": settings, **_SQL_RULE, "db/README": "Migrations.\n"})
    stage.install()
    paths = ("db/001.sql", "db/002.sql")
    writes = [Write(path) for path in paths]
    written_early: list[str] = []

    def written() -> list[str]:
        return [path for path in paths if stage.box.path(path).exists()]

    run = stage.run(writes, Meanwhile(lambda: written_early.extend(written())), writes)

    def guarded_write() -> None:
        arrives_at_once([run.turn(1), run.turn(2)], _SQL)
        expect(not written_early, f"{' and '.join(written_early)} was written before the model had the rule")
        expect(written() == list(paths), "the retry was turned back too")

    return {"guarded-write": guarded_write}


_DEPLOYING = Sample("deploying")
_COMMITTING = Sample("committing")
_DEPLOY = "sh deploy.sh"
_LINT = "sh lint.sh"


def _commands(stage: Stage) -> RowChecks:
    """Commands that are turned back: for their rule, and for a command that must pass first."""
    box = stage.box
    box.write(
        {
            **samples.rule(_DEPLOYING, commands=[_DEPLOY]),
            **samples.rule(_COMMITTING, commands=["git commit"], changed=["*.py"], requires=[_LINT]),
            "deploy.sh": "echo deployed >> deploy.log\n",
            "lint.sh": "if grep -q TODO *.py; then echo unfinished; exit 3; fi\n",
            "~/.gitconfig": "[user]\nname = verify\nemail = verify@example.invalid\n",
        }
    )
    stage.install()
    deployed: list[bool] = []
    look = Meanwhile(lambda: deployed.append(box.path("deploy.log").exists()))

    def commit(subject: str) -> Shell:
        return Shell(f"echo committing && git commit --allow-empty -m {subject}")

    # Into a file, since Gemini refuses a command that it has seen in a tool's output.
    held = stage.run(Shell(f"echo {_DEPLOY} > said.txt"), Shell(_DEPLOY), look, Shell(_DEPLOY), look)
    run = stage.run(
        Write("done.py", "pass\n"),
        commit("unlinted"),
        commit("retried"),
        Shell(_LINT),
        commit("linted"),
        Write("draft.py", "# TODO\n"),
        Shell(_LINT),
        commit("failing"),
    )
    commits = box.command(["git", "log", "--format=%s"]).stdout.split()

    def command_rule() -> None:
        expect(not _DEPLOYING.lines_in(held.turn(1)), "the rule came for a command that only quotes its own")
        arrives_at_once([held.turn(2), held.turn(3)], _DEPLOYING)
        if deployed[0]:
            raise FellShort("the command ran before the model had the rule")
        expect(deployed[1], "the retry was turned back too")

    def reminders(turn: int) -> int:
        return run.turn(turn).text.count(f"- `{_LINT}`")

    def required_command() -> None:
        arrives_at_once([run.turn(2), run.turn(8)], _COMMITTING)
        expect(reminders(2) > reminders(1), "the missing command was not named")
        expect("unlinted" not in commits, "a commit without its lint was not turned back")
        expect("retried" in commits, "the retry was turned back too")
        expect("linted" in commits, "a commit after its lint was turned back")
        expect(reminders(5) == reminders(2), "a commit that went ahead did not pass in silence")
        if "failing" in commits:
            raise FellShort("a lint that failed counted as passed")
        expect(reminders(8) > reminders(7), "the failed command was not named")

    return {"command-rule": command_rule, "required-command": required_command}


_FINISHING = Sample("finishing")
_METRICS = Sample("metrics")
_COUNTS = "requests = createCounter()\n"


def _finish_and_content(stage: Stage) -> RowChecks:
    """A turn that only reads, and one that writes; in each, one of two files has what a rule looks for."""
    stage.box.write(
        {
            **samples.rule(_FINISHING, finish=True),
            **samples.rule(_METRICS, paths=["src/*.py"], contains=["createCounter"]),
            "src/plain.py": "pass\n",
            "src/counted.py": _COUNTS,
        }
    )
    stage.install()
    reading = stage.run(Read("src/plain.py"), Read("src/counted.py"))
    writing = stage.run(
        Write("src/new_plain.py", "pass\n"),
        Write("src/new_counted.py", _COUNTS),
        EndTurn(),
        Write("src/afterthought.py", "pass\n"),
        EndTurn(),
    )

    def finish_rule() -> None:
        expect(not _FINISHING.lines_in(reading.last()), "the rule came in a turn that wrote nothing")
        expect(not _FINISHING.lines_in(writing.turn(2)), "the rule came before the turn's end")
        if len(writing.turns()) == 3:
            raise FellShort("the turn ended without the rule")
        arrives_at_once([writing.turn(3), writing.turn(4)], _FINISHING)
        expect(len(writing.turns()) == 5, "the turn's end was turned back twice")

    def content_rule() -> None:
        for run in (reading, writing):
            expect(not _METRICS.lines_in(run.turn(1)), "the rule came for a file without its text")
            arrives_at_once(run.turns()[2:], _METRICS)

    return {"finish-rule": finish_rule, "content-rule": content_rule}


_INTENT = "How refunds are rounded"
_MANIFEST = f"""\
kcp_version: "0.14"
project: shop
units:
  - id: refunds
    path: src/refunds.py
    intent: {_INTENT}
    scope: module
    audience: [agent]
"""
_NOTES = {
    "pelican-queue": "The pelican queue drops webhook retries when its lease expires. Renew the lease first.",
    "fonts": "Headings use the condensed typeface, and body text stays at sixteen pixels.",
    "holidays": "The warehouse closes between the winter holidays, so shipping estimates stretch.",
    "backups": "Nightly database snapshots are kept for thirty days in cold storage.",
}
_TASK = "Halfway through moving the heron ledger to decimal amounts."


def _map_and_vault(stage: Stage) -> RowChecks:
    """The map of the codebase, and the vault."""
    stage.box.write(
        {
            "knowledge.yaml": _MANIFEST,
            "src/refunds.py": "def round_half_even(): ...\n",
            ".knowledge/meta/session-state.md": f"# Session State\n\n## Active Work\n\n{_TASK}\n",
        }
    )
    for name, text in _NOTES.items():
        stage.box.write({f".knowledge/{name}.md": f"# {name}\n\n{text}\n"})
    stage.install()
    prompt = "Why does the pelican queue drop webhook retries when the lease expires?"
    run = stage.run(_TWO_CALLS[0], Search("round_half_even"), Compact(), *_TWO_CALLS, prompt=prompt)

    def search() -> None:
        before = run.turn(1).text.count(_INTENT)
        after = run.turn(2).text.count(_INTENT)
        expect(after > before, "the search result was not annotated")

    def association() -> None:
        # By full path, since a host may list the names of all files.
        expect(".knowledge/holidays.md" not in run.turn(1).text, "an unrelated note was brought up")
        holds_at_once(run.turns()[:2], ".knowledge/pelican-queue.md", "the note")

    return {
        "map": lambda: holds_at_once(run.turns()[:2], _INTENT, "the map"),
        "search": search,
        "association": association,
        "session-state": lambda: holds_at_once(run.since_compaction(), _TASK, "the session state"),
    }


DECLARED = Scenario(("agent", "parallel", "skill", "agent-compaction", "skill-compaction"), _declared)
REACH = Scenario(("subfolder", "largest"), _reach)
ACTIVATION = Scenario(("explicit-skill", "directed-core"), _activation)
RULES = Scenario(
    (
        "automatic-core",
        "path-rule",
        "keyword-rule",
        "native-rule",
        "rule-compaction",
        "resume",
        "stable-prefix",
    ),
    _rules,
)
GUARD = Scenario(("guarded-write",), _guard)
COMMANDS = Scenario(("command-rule", "required-command"), _commands)
FINISH_AND_CONTENT = Scenario(("finish-rule", "content-rule"), _finish_and_content)
MAP_AND_VAULT = Scenario(("map", "search", "association", "session-state"), _map_and_vault)
SCENARIOS = (DECLARED, REACH, ACTIVATION, RULES, GUARD, COMMANDS, FINISH_AND_CONTENT, MAP_AND_VAULT)


# A scenario made of the user's own files

_SETTINGS_THAT_SHAPE_DELIVERY = ("inject", "injectVia", "maxContextBytes", "maxFileBytes")
_CHILD = "child"


class _OwnDefinition:
    """One of the user's agents or skills, which is copied with its knowledge into the sandbox."""

    def __init__(self, definition: definitions.Definition, wants: Sequence[Want], project: Project) -> None:
        self._definition = definition
        self._project = project
        self._forks = bool(definition.fork_agent) and project.profile.prefers_user_skills
        self.documents = {want.name: read.document(want, project) for want in wants}

    def run(self, stage: Stage) -> RowChecks:
        name = safe_name(self._definition.name).lower()  # as a host may know its copy of an agent
        self._copy(stage, name)
        stage.install()
        if self._definition.kind == "agent":
            run = stage.run(SpawnAgent(name, thread=_CHILD))
        else:
            run = stage.run(Skill(name))
        return {row: partial(self._check, document, run) for row, document in self.documents.items()}

    def _copy(self, stage: Stage, name: str) -> None:
        """Only what delivery reads is copied: a definition can also carry hooks, servers and commands."""
        texts = _by_distinct_name([document for document in self.documents.values() if document.text])
        for file, text in texts.items():
            stage.box.write({f".claude/knowledge/{file}": text})

        head = self._definition.read()
        body = re.sub(r"!(?=`)|(?<=```)!|(?<=~~~)!", "", head.body)  # the host would run these
        keys = {
            "name": name,
            "description": str(head.fields.get("description") or name),
            "knowledge_files": list(texts),
        }
        if self._forks:
            keys["context"] = "fork"
            body = f"{body}\n{marker(_CHILD)}\n"
        if self._definition.kind == "agent":
            path = f".claude/agents/{name}.md"
        else:
            path = f".claude/skills/{name}/SKILL.md"

        settings = {}
        for key in _SETTINGS_THAT_SHAPE_DELIVERY:
            if self._project.config.layer_of(key):
                settings[key] = self._project.config.value(key)
        stage.box.write({path: markdown(body, **keys), "~/.claude/kload.json": settings})

    def _check(self, document: Document, run: Run) -> str:
        request = run.first(_CHILD) if self._definition.kind == "agent" or self._forks else run.turn(1)
        expect(document.text, f"{document.status}: {document.detail}")
        expect(self._project.injects, 'only displayed: set "inject": true in .claude/kload.json')
        match = arrival(document.text, request.text)
        expect(match.found, "did not arrive")
        expect(match.whole, f"only the first {match.found:,} of {match.size:,} characters arrived")
        note = f"{len(document.text.encode()):,} bytes"
        if match.escaping:
            note += f", {match.escaping}"
        return note


def _by_distinct_name(documents: Sequence[Document]) -> dict[str, str]:
    """Each text under its file's name, with a number in front where several share one."""
    names = [os.path.basename(document.path) for document in documents]
    texts = {}
    for index, document in enumerate(documents):
        name = names[index]
        if names.count(name) > 1:
            name = f"{index}-{name}"
        texts[name] = document.text
    return texts


def own(definition: definitions.Definition, wants: Sequence[Want], project: Project) -> Scenario:
    """A scenario with one row for each file that the definition declares."""
    copied = _OwnDefinition(definition, wants, project)
    return Scenario(tuple(copied.documents), copied.run)
