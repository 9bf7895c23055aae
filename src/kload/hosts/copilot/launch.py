"""GitHub Copilot CLI, headless."""

from kload.hosts.launching import DUMMY_KEY, Call, HomeFiles, Launch, Site, Tools, UserInput


def _environment(site: Site) -> dict[str, str]:
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_MODEL": "stand-in",
        "COPILOT_PROVIDER_BASE_URL": f"{site.url}/v1",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "1000000",
    }


def _trust(site: Site) -> HomeFiles:
    return {".copilot/config.json": {"trustedFolders": [str(site.project)]}}


def _arguments(site: Site, start: UserInput) -> list[str]:
    words = ["--allow-all-tools", "--add-dir", str(site.project)]
    if start.agent:
        words += ["--agent", start.agent]
    if start.resume:
        words.append("--continue")
    return [*words, "-p", start.typed()]


def _tools(site: Site) -> Tools:
    return Tools(
        spawn=lambda agent, task: Call(
            "task",
            {"description": "task", "prompt": task, "agent_type": agent, "name": agent, "mode": "sync"},
        ),
        skill=lambda name: Call("skill", {"skill": name}),
        read=lambda path: Call("view", {"path": path}),
        write=lambda path, text: Call("create", {"path": path, "file_text": text}),
        shell=lambda command: Call("bash", {"command": command, "description": "run"}),
        search=lambda pattern: Call("grep", {"pattern": pattern}),
    )


LAUNCH = Launch(
    package="@github/copilot",
    version="1.0.102",
    protocol="chat",
    environment=_environment,
    arguments=_arguments,
    tools=_tools,
    full_context=990_000,
    compaction_marks=("detailed summary of the conversation",),
    compacts_in_background=True,
    trust=_trust,
)
