"""Plays a project's session on a real host, with or without kload, and records where its codewords were."""

import json
import os
import re
import shlex
from collections import Counter
from dataclasses import dataclass, field, replace

import tomlkit

from kload.hosts.launching import Call
from kload.verify.recording import last_words
from kload.verify.sandbox import Sandbox
from kload.verify.script import MAIN, SUMMARY, Compact, Read, Shell, SpawnAgent, Write
from kload.verify.stage import Stage, StageError
from tests.wire import hosts, oracle
from tests.wire.generated_projects import render
from tests.wire.project_model import PROJECT, codewords

SUBAGENT = "subagent"
_CODEWORD = re.compile(r"ZQ\d{3}(?:START|END)")
_CLAUDES_OWN_FILE = re.compile(r"^Contents of /.*?(?=^</system-reminder>)", re.MULTILINE | re.DOTALL)


@dataclass
class Recording:
    counts: dict[str, list[dict[str, int]]]
    """For each context and each of its requests, how often each codeword is there."""
    rows: dict[str, list[dict]] = field(default_factory=dict)
    """Each context's rows in `kload log`. Their paths start from the main checkout, or from `~`."""
    errors: str = ""
    config: dict = field(default_factory=dict)
    from_claude: dict[str, list[dict[str, int]]] = field(default_factory=dict)
    """As `counts`, within the files that Claude Code attached by itself."""


class GeneratedTrial:
    """How to build a generated project, and what to expect of it."""

    may_run_out_of_room = False

    def __init__(self, project):
        self.project = project
        self.name = f"seed {project.seed}"
        self.texts = {}  # by path
        for document in project.documents.values():
            self.texts[document.path] = document.text
            if project.worktree and not document.path.startswith("~"):
                self.texts[f"{project.worktree}/{document.path}"] = document.worktree_text or document.text

    def fingerprint(self):
        return repr(self.project) + "".join(map(render, self.project.documents.values()))

    def codewords(self, text):
        return codewords(text)

    def verdicts(self, context, touches, config):
        instructions_off = context == SUBAGENT and self.project.subagent.instructions_off
        return oracle.verdicts(self.project, touches, instructions_off)

    def build(self, box, with_kload):
        project = self.project
        for path, content in project.files.items():
            if isinstance(content, dict):
                content = tomlkit.dumps(content) if path.endswith(".toml") else json.dumps(content)
            box.write({path: content.replace(PROJECT, str(box.project))})
        for document in project.documents.values():
            if document.link_to:
                box.path(document.path).symlink_to(os.path.basename(document.link_to))
            else:
                box.write({document.path: render(document)})
        if with_kload:
            box.write({".claude/kload.json": project.config})
            kload(box, *(["init", "--yes"] if project.uses_init else ["install", project.host]))
        commit(box, project.uncommitted)
        if project.worktree:
            git(box, "worktree", "add", "--quiet", "-b", "w", project.worktree)
            for document in project.documents.values():
                if document.worktree_text is not None:
                    box.write({f"{project.worktree}/{document.path}": render(document, in_worktree=True)})


def kload(box, *arguments):
    return _output(box.kload(*arguments), f"kload {arguments[0]}")


def git(box, *arguments):
    options = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0"]
    options += ["-c", "core.excludesFile=" + os.devnull]
    return _output(box.command(["git", *options, *arguments]), f"git {arguments[0]}")


def _output(result, command):
    if result.exit_code != 0:
        raise StageError(f"`{command}` failed: {last_words(result.output)}")
    return result.stdout


def commit(box, leaving_out=()):
    git(box, "add", "--all")
    if leaving_out:
        git(box, "rm", "-r", "--cached", "--quiet", "--ignore-unmatch", *leaving_out)
    git(box, "commit", "--quiet", "--message", "Start")


def scripts(project):
    """Each context's actions."""
    if project.subagent:
        return {MAIN: project.script, SUBAGENT: project.subagent.script}
    return {MAIN: project.script}


def record(trial, folder, host_cache, with_kload):
    project = trial.project
    box = Sandbox(folder, hosts.programs(project.host), cache=host_cache)
    trial.build(box, with_kload)
    main_checkout = box.project
    steps = _steps(project, project.script, main_checkout)
    for name, value in project.environment.items():
        box.env[name] = value.replace(PROJECT, str(main_checkout))
    arguments = [argument.replace(PROJECT, str(main_checkout)) for argument in project.arguments]
    if project.starts_in_worktree:
        box.project = box.path(project.worktree).resolve()

    stage = Stage(project.host, hosts.executable(project.host), box)
    if project.host == "codex":
        stage.launch = _with_codex_trust(stage.launch, main_checkout, project.untrusted)
    # Under Codex, trust is the approval of hooks, which takes a process of its own.
    trusted = with_kload or project.host != "codex"
    run = stage.run(*steps, cwd=project.start_folder or ".", arguments=arguments, trusted=trusted)

    recording = Recording({})
    for context, script in scripts(project).items():
        requests = [request.text for request in run.turns(context)]
        (box.root / f"{context}.json").write_text(json.dumps(requests, indent=1))
        _confirm_that_it_was_played(project, script, requests, main_checkout, run.output)
        recording.counts[context] = [dict(Counter(_CODEWORD.findall(request))) for request in requests]
        own = ["".join(_CLAUDES_OWN_FILE.findall(request)) for request in requests]
        recording.from_claude[context] = [Counter(_CODEWORD.findall(files)) for files in own]
    if with_kload:
        _read_kloads_side(recording, box, main_checkout)
    return recording


def _with_codex_trust(launch, main_checkout, untrusted):
    def settings(site):
        files = launch.project(site)
        for folder in (main_checkout, site.project):
            level = "untrusted" if untrusted else "trusted"
            files[".codex/config.toml"]["projects"][str(folder)] = {"trust_level": level}
        return files

    return replace(launch, project=settings)


def _place(project, main_checkout, path, in_worktree):
    checkout = main_checkout / project.worktree if in_worktree else main_checkout
    return os.path.normpath(checkout / path)


def _steps(project, script, main_checkout):
    folder = _place(project, main_checkout, project.start_folder, project.starts_in_worktree)
    steps = []
    for action in script:
        path = _place(project, main_checkout, action.path or "", action.in_worktree)
        match action.verb:
            case "read":
                steps.append(Read(path))
            case "write":
                steps.append(Write(path))
            case "shell":
                steps.append(Shell(action.command.format(shlex.quote(os.path.relpath(path, folder)))))
            case "idle":
                steps.append(Shell("echo idle"))
            case "compact":
                steps.append(Compact())
            case "enter":
                folder = _place(project, main_checkout, "", True)
                steps.append(Call("EnterWorktree", {"path": folder}))
            case "spawn":
                its_steps = _steps(project, project.subagent.script, main_checkout)
                steps.append(SpawnAgent(project.subagent.name, *its_steps, thread=SUBAGENT))
    return steps


def _confirm_that_it_was_played(project, script, requests, main_checkout, output):
    """A touch that the host refused would make every later verdict wrong."""
    if len(requests) != len(script) + 1:
        raise StageError(f"{len(script)} steps gave {len(requests)} requests: {last_words(output)}")
    for action, before, after in zip(script, requests, requests[1:], strict=False):
        path = _place(project, main_checkout, action.path or "", action.in_worktree)
        if action.verb == "write" and not os.path.exists(path):
            raise StageError(f"the host did not write {path}: {last_words(after)}")
        if action.verb == "compact" and SUMMARY not in requests[-1]:
            raise StageError("the host did not compact")
        shows_contents = action.verb == "read" or action.command.startswith(("cat", "head"))
        if shows_contents and action.path in project.files:
            contents = project.files[action.path].strip()
            compacted = SUMMARY in after and SUMMARY not in before
            if contents not in after and not compacted:
                raise StageError(f"the host did not read {path}: {last_words(after)}")


def _read_kloads_side(recording, box, main_checkout):
    log = kload(box, "log", "--json")
    (box.root / "log.json").write_text(log)
    for context in json.loads(log)["contexts"]:
        rows = recording.rows.setdefault(SUBAGENT if context["agent_id"] else MAIN, [])
        for row in context["documents"]:
            if row["path"] and not row["reminds_of"] and not row["points_to"]:
                path = os.path.relpath(row["path"], main_checkout).replace("../home/", "~/", 1)
                # An isolated agent's worktree is a plain copy of the main checkout.
                rows.append(row | {"path": re.sub(r"^\.claude/worktrees/agent-\w+/", "", path)})
    for path in box.path("~/.local/state/kload").rglob("errors.log"):
        recording.errors += path.read_text()
    recording.config = json.loads((main_checkout / ".claude/kload.json").read_text())
