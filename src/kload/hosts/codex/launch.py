"""Codex, headless."""

import json
import re
import shlex

from kload.hosts.launching import (
    DUMMY_KEY,
    Call,
    HomeFiles,
    Launch,
    Site,
    Tools,
    UserInput,
    add_file_patch,
    skill_file,
)

# The model's name picks the tools. "v2" and "v1" are code mode with each generation of agent tools;
# "plain" has ordinary function calls and the first generation.
_MODELS = {"v2": "gpt-6.1-sol", "v1": "gpt-5.6-luna", "plain": "gpt-5.5"}


def _settings(site: Site) -> HomeFiles:
    provider = {
        "name": "local",
        "base_url": f"{site.url}/v1",
        "wire_api": "responses",
        "env_key": "LOCAL_KEY",
    }
    config = {
        "model": _MODELS[site.variant],
        "model_provider": "local",
        "model_auto_compact_token_limit": 200_000,
        "approval_policy": "never",
        # The only commands are the script's own, and Codex's sandbox does not start in most containers.
        "sandbox_mode": "danger-full-access",
        "analytics": {"enabled": False},
        "model_providers": {"local": provider},
        "projects": {str(site.project): {"trust_level": "trusted"}},
    }
    return {".codex/config.toml": config}


def _trust(site: Site) -> HomeFiles:
    """What "Trust all and continue" stores."""
    answer = site.ask(
        ["app-server"],
        [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "verify", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(site.project)]}},
        ],
    )
    state = {}
    for folder in answer.get("result", {}).get("data", []):
        for hook in folder["hooks"]:
            hashes = hook["currentHash"].split("/")  # a plugin's hook has a second, of its files
            state[hook["key"]] = dict(zip(("trusted_hash", "trusted_content_hash"), hashes, strict=False))
    return {".codex/config.toml": {"hooks": {"state": state}}} if state else {}


def _arguments(site: Site, start: UserInput) -> list[str]:
    if start.agent:
        raise ValueError("Codex cannot run an agent as the main thread")
    words = ["exec"]
    if start.resume:
        words += ["resume", "--last"]
    return [*words, start.typed("$")]


def _tools(site: Site) -> Tools:
    def tool(name: str, arguments: dict[str, str] | str) -> Call:
        if site.variant == "plain":
            return Call(name, arguments)
        return Call("exec", f"text(await tools.{name}({json.dumps(arguments)}));")

    def shell(command: str) -> Call:
        return tool("exec_command", {"cmd": command})

    def read(path: str) -> Call:
        return shell(f"cat {shlex.quote(path)}")

    def spawn(agent: str, task: str) -> Call:
        arguments = {"agent_type": agent, "message": task}
        if site.variant == "v2":
            name = "_".join(re.findall(r"[a-z0-9]+", task.lower())[-4:])
            return Call(
                "spawn_agent", {**arguments, "task_name": name, "fork_turns": "none"}, "collaboration"
            )
        if site.variant == "v1":
            return tool("multi_agent_v1__spawn_agent", arguments)
        return Call("spawn_agent", arguments, "multi_agent_v1")

    return Tools(
        spawn=spawn,
        skill=lambda name: read(str(skill_file(site, name, (".agents/skills", ".codex/skills")))),
        read=read,
        write=lambda path, text: tool("apply_patch", add_file_patch(path, text)),
        shell=shell,
        search=lambda pattern: shell(f"grep -rn {shlex.quote(pattern)} ."),
    )


LAUNCH = Launch(
    package="@openai/codex",
    version="0.177.3",
    protocol="responses",
    environment=lambda site: {"LOCAL_KEY": DUMMY_KEY},
    arguments=_arguments,
    tools=_tools,
    full_context=240_000,
    compaction_marks=("CONTEXT CHECKPOINT COMPACTION",),
    project=_settings,
    trust=_trust,
    variants=tuple(_MODELS),
    spawns_in_background=True,
)
