"""Grok CLI, headless."""

from kload.hosts.launching import DUMMY_KEY, Call, HomeFiles, Launch, Site, Tools, UserInput, skill_file


def _settings(site: Site) -> HomeFiles:
    model = {
        "model": "local",
        "base_url": f"{site.url}/v1",
        "api_key": DUMMY_KEY,
        "context_window": 1_000_000,
    }
    config = {"cli": {"auto_update": False}, "models": {"default": "local"}, "model": {"local": model}}
    return {".grok/config.toml": config}


def _arguments(site: Site, start: UserInput) -> list[str]:
    words = ["--always-approve", "--trust"]
    if start.agent:
        words += ["--agent", start.agent]
    if start.resume:
        words.append("--continue")
    return [*words, "-p", start.typed()]


def _tools(site: Site) -> Tools:
    def read(path: str) -> Call:
        return Call("read_file", {"target_file": path})

    return Tools(
        spawn=lambda agent, task: Call(
            "spawn_subagent",
            {"description": "task", "prompt": task, "subagent_type": agent, "background": False},
        ),
        skill=lambda name: read(
            str(skill_file(site, name, (".grok/skills", ".claude/skills", ".agents/skills")))
        ),
        read=read,
        write=lambda path, text: Call("write", {"file_path": path, "content": text}),
        shell=lambda command: Call("run_terminal_command", {"command": command, "description": "run"}),
        search=lambda pattern: Call("grep", {"pattern": pattern}),
    )


LAUNCH = Launch(
    package="@xai-official/grok",
    version="1.0.41",
    protocol="chat",
    environment=lambda site: {},
    arguments=_arguments,
    tools=_tools,
    full_context=900_000,
    compaction_marks=("summary of the conversation",),
    side_answers={"generating the session title": "A title", "ultra-short dashboard line": "A line"},
    project=_settings,
    limits=dict.fromkeys(
        ("explicit-skill", "automatic-core", "keyword-rule", "map", "association", "session-state"),
        "Grok gives the model a hook's text only with a tool's result",
    ),
)
