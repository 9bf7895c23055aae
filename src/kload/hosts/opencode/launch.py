"""OpenCode, headless."""

import json
import shlex

from kload.hosts.launching import DUMMY_KEY, Call, Launch, Site, Tools, UserInput, add_file_patch

# The model's name picks the tools: a GPT model gets apply_patch in place of write and edit.
_MODELS = {"default": "stand-in", "patch": "gpt-5"}


def _environment(site: Site) -> dict[str, str]:
    model = _MODELS[site.variant]
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{site.url}/v1", "apiKey": DUMMY_KEY},
        "models": {model: {"limit": {"context": 1_000_000, "output": 8_000}}},
    }
    config = {"model": f"local/{model}", "enabled_providers": ["local"], "provider": {"local": provider}}
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        # With any plugin present, start-up otherwise waits for an npm install.
        "npm_config_offline": "true",
    }


def _arguments(site: Site, start: UserInput) -> list[str]:
    words = ["run"]
    if start.resume:
        words.append("--continue")
    else:
        words += ["--title", "run"]
    if start.agent:
        words += ["--agent", start.agent]
    if start.skill:
        words += ["--command", start.skill]
    # An argument that holds a space would reach the model in quotes.
    return words + start.prompt.split(" ")


def _tools(site: Site) -> Tools:
    def write(path: str, text: str) -> Call:
        if site.variant == "patch":
            return Call("apply_patch", {"patchText": add_file_patch(path, text)})
        return Call("write", {"filePath": path, "content": text})

    def shell(command: str) -> Call:
        return Call("bash", {"command": command})

    def search(pattern: str) -> Call:
        if site.has_ripgrep:
            return Call("grep", {"pattern": pattern})
        return shell(f"grep -rn {shlex.quote(pattern)} .")  # the grep tool would download ripgrep

    return Tools(
        spawn=lambda agent, task: Call(
            "task", {"description": "task", "prompt": task, "subagent_type": agent}
        ),
        skill=lambda name: Call("skill", {"name": name}),
        read=lambda path: Call("read", {"filePath": path}),
        write=write,
        shell=shell,
        search=search,
    )


LAUNCH = Launch(
    package="opencode-ai",
    version="1.19.5",
    protocol="chat",
    environment=_environment,
    arguments=_arguments,
    tools=_tools,
    full_context=999_000,
    compaction_marks=("summarization agent", "anchored summary"),
    variants=tuple(_MODELS),
)
