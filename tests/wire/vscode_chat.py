"""VS Code's chat as a command: `vscode_chat.py [--continue] URL PROMPT`, run in the workspace's folder.

It starts `code-server` from PATH, types the prompt in headless Chromium, and ends with the turn. The model is
the stand-in at URL. All state goes below HOME, which must be a throwaway one.
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

DATA = Path.home() / ".local/share/code-server"
MODEL = "stand-in"
_SETTINGS = {
    "chat.disableAIFeatures": False,
    "chat.permissions.default": "autoApprove",
    "chat.agent.maxRequests": 100,
    "workbench.startupEditor": "none",
    "extensions.autoCheckUpdates": False,
    "chat.agentHost.enabled": False,
    "workbench.reduceMotion": "on",
    "terminal.integrated.defaultProfile.linux": "bash",
    "git.enabled": False,
}
_SERVER_FLAGS = ("--auth=none", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust")
_BROWSER_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
)
_INPUT = ".interactive-input-part .monaco-editor"
_ANSWERS = ".interactive-response"
_WORKING = ".interactive-input-part [aria-label^='Cancel']"
_SAVE_SECONDS = 8
_WAIT_MILLISECONDS = 100_000


def _configure(url, resume):
    model = {
        "id": MODEL,
        "name": MODEL,
        "url": f"{url}/v1/chat/completions",
        "toolCalling": True,
        "vision": False,
        "maxInputTokens": 900_000,
        "maxOutputTokens": 8_000,
    }
    provider = {"name": "lab", "vendor": "customendpoint", "apiType": "chat-completions", "models": [model]}
    (DATA / "User").mkdir(parents=True, exist_ok=True)
    (DATA / "User/settings.json").write_text(json.dumps(_SETTINGS | {"chat.restoreLastPanelSession": resume}))
    (DATA / "User/chatLanguageModels.json").write_text(json.dumps([provider]))


def _port():
    """The same in every run, since the browser keeps the editor's state by origin."""
    kept = DATA / "port"
    if not kept.exists():
        with socket.create_server(("127.0.0.1", 0)) as free:
            kept.write_text(str(free.getsockname()[1]))
    return int(kept.read_text())


def _await_server(server, port):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    sys.exit("code-server ended at once")


def _choose_model(page):
    """The chat extension stays off until the list of models has been opened once."""
    picker = page.locator(".interactive-input-part .model-picker-name").first
    picker.wait_for()
    manage = page.locator(".context-view [aria-label^='Manage Models']").or_(
        page.get_by_text("Manage Models")
    )
    dialog = page.locator(".monaco-modal-editor-block")
    while MODEL not in picker.inner_text():
        if not dialog.count():
            page.keyboard.press("Escape")
            picker.click()
            page.wait_for_timeout(500)
            if manage.count():
                manage.first.click()
        page.wait_for_timeout(1_500)
    if dialog.count():
        dialog.locator("[aria-label^='Close']").first.click()


def _ask(page, prompt):
    page.locator(_INPUT).first.wait_for()
    _choose_model(page)
    page.locator(_INPUT).first.click()
    page.keyboard.insert_text(prompt)
    page.wait_for_timeout(500)
    page.keyboard.press("Enter")
    page.locator(_WORKING).first.wait_for()
    page.locator(_WORKING).first.wait_for(state="detached", timeout=0)
    print(page.locator(_ANSWERS).last.inner_text())


def _await_save(page):
    """So that a later run can go on with the chat."""
    chats = DATA.glob("User/workspaceStorage/*/chatSessions/*.jsonl")
    newest = max(chats, key=lambda chat: chat.stat().st_mtime, default=None)
    for _ in range(_SAVE_SECONDS):
        if newest and '"result"' in newest.read_text():
            return
        page.wait_for_timeout(1_000)


def main(arguments):
    if arguments == ["--version"]:
        said = subprocess.run(["code-server", "--version"], capture_output=True, text=True).stdout
        print(said.rpartition("with Code ")[2])
        return
    url, prompt = arguments[-2:]
    _configure(url, "--continue" in arguments)
    port = _port()
    command = ["code-server", *_SERVER_FLAGS, f"--bind-addr=127.0.0.1:{port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            DATA / "browser",
            reduced_motion="reduce",
            executable_path=shutil.which("chromium"),
            args=_BROWSER_FLAGS,
        )
        page = browser.pages[0]
        page.set_default_timeout(_WAIT_MILLISECONDS)
        try:
            _await_server(server, port)
            page.goto(f"http://127.0.0.1:{port}/?folder={Path.cwd()}")
            _ask(page, prompt)
            _await_save(page)
            page.goto("about:blank")
        finally:
            browser.close()
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1:])
