"""Claude Code, headless."""

from kload.hosts.launching import DUMMY_KEY, Call, Launch, Site, Tools, UserInput


def _environment(site: Site) -> dict[str, str]:
    return {
        "ANTHROPIC_BASE_URL": site.url,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def _arguments(site: Site, start: UserInput) -> list[str]:
    words = ["--allowedTools", "Bash,Glob,Grep,Read,Skill", "--permission-mode", "acceptEdits"]
    if start.agent:
        words += ["--agent", start.agent]
    if start.resume:
        words.append("--continue")
    return [*words, "-p", start.typed()]


def _tools(site: Site) -> Tools:
    return Tools(
        spawn=lambda agent, task: Call(
            "Agent",
            {"description": "task", "prompt": task, "subagent_type": agent, "run_in_background": False},
        ),
        skill=lambda name: Call("Skill", {"skill": name}),
        read=lambda path: Call("Read", {"file_path": path}),
        write=lambda path, text: Call("Write", {"file_path": path, "content": text}),
        shell=lambda command: Call("Bash", {"command": command}),
        search=lambda pattern: Call("Grep", {"pattern": pattern}),
    )


LAUNCH = Launch(
    package="@anthropic-ai/claude-code",
    version="2.1.358",
    protocol="messages",
    environment=_environment,
    arguments=_arguments,
    tools=_tools,
    full_context=975_000,
    compaction_marks=("create a detailed summary",),
    instruction_file="CLAUDE.md",
)
