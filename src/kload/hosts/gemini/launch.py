"""Gemini CLI, headless."""

import hashlib
import re

from kload.hosts.launching import DUMMY_KEY, Call, HomeFiles, Launch, Site, Tools, UserInput

_PAUSE = "Next, I will carry on."


def _environment(site: Site) -> dict[str, str]:
    return {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": site.url, "GEMINI_CLI_NO_RELAUNCH": "true"}


def _settings(site: Site) -> HomeFiles:
    return {
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            # The only way to a second turn in one headless run, and history is cut only between turns.
            "model": {"skipNextSpeakerCheck": False},
        },
        ".gemini/trustedFolders.json": {str(site.project): "TRUST_FOLDER"},
    }


def _trust(site: Site) -> HomeFiles:
    """What "Acknowledge and Enable" stores for each of the project's agents."""
    agents = {}
    for path in site.project.glob(".gemini/agents/*.md"):
        content = path.read_bytes()
        named = re.search(r"""^name: *["']?([^"'\r\n]+)""", content.decode(errors="replace"), re.MULTILINE)
        name = named[1] if named else path.stem
        agents[name] = hashlib.sha256(content).hexdigest()
    return {".gemini/acknowledgments/agents.json": {str(site.project): agents}}


def _arguments(site: Site, start: UserInput) -> list[str]:
    if start.agent:
        raise ValueError("Gemini CLI cannot run an agent as the main thread")
    words = ["-m", "gemini-2.5-pro", "--approval-mode", "yolo"]
    if start.resume:
        words += ["--resume", "latest"]
    return [*words, "-p", start.typed()]


def _tools(site: Site) -> Tools:
    return Tools(
        spawn=lambda agent, task: Call("invoke_agent", {"agent_name": agent, "prompt": task}),
        skill=lambda name: Call("activate_skill", {"name": name}),
        read=lambda path: Call("read_file", {"file_path": path}),
        write=lambda path, text: Call("write_file", {"file_path": path, "content": text}),
        shell=lambda command: Call("run_shell_command", {"command": command}),
        search=lambda pattern: Call("grep_search", {"pattern": pattern}),
        hand_back=lambda text: Call("complete_task", {"result": text}),
    )


LAUNCH = Launch(
    package="@google/gemini-cli",
    version="0.72.0",
    protocol="gemini",
    environment=_environment,
    arguments=_arguments,
    tools=_tools,
    full_context=700_000,
    compaction_marks=("<state_snapshot>",),
    pause=_PAUSE,
    side_answers={
        _PAUSE: '{"reasoning": "", "next_speaker": "model"}',
        "who should logically speak next": '{"reasoning": "", "next_speaker": "user"}',
    },
    project=_settings,
    trust=_trust,
    instruction_file="GEMINI.md",
    limits={
        "agent-compaction": "Gemini cuts history only between user turns, and a subagent has one",
        "subfolder": "Gemini looks for a project's agents only in the folder where it starts",
    },
)
