"""VS Code's chat as a command: `vscode_chat.py [--continue] URL PROMPT...`, run in the workspace's folder.

It starts `code-server` from PATH, types each prompt in headless Chromium, and ends with the last turn. In the
place of a prompt, `--undo` takes the turn before it back. The model is the stand-in at URL. All state goes
below HOME, which must be a throwaway one.
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import TimeoutError as BrowserTimeout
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
_PROMPTS = ".interactive-request"
_ANSWERS = ".interactive-response"
_WORKING = ".interactive-input-part [aria-label^='Cancel']"
_DIALOG = ".monaco-modal-editor-block"
_SAVE_SECONDS = 90
_QUIET_SECONDS = 3
_CLICK_MILLISECONDS = 5_000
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
    while MODEL not in picker.inner_text():
        if not page.locator(_DIALOG).count():
            page.keyboard.press("Escape")
            with suppress(BrowserTimeout):  # the dialog may open over it meanwhile
                picker.click(timeout=_CLICK_MILLISECONDS)
                manage.first.click(timeout=_CLICK_MILLISECONDS)
        page.wait_for_timeout(1_500)


def _focus_input(page):
    while True:
        with suppress(BrowserTimeout):
            if page.locator(_DIALOG).count():
                page.locator(_DIALOG).locator("[aria-label^='Close']").first.click(
                    timeout=_CLICK_MILLISECONDS
                )
            page.locator(_INPUT).first.click(timeout=_CLICK_MILLISECONDS)
            page.wait_for_timeout(1_000)
            if not page.locator(_DIALOG).count():
                return


def _ask(page, prompt):
    page.locator(_INPUT).first.wait_for()
    _choose_model(page)
    _focus_input(page)
    page.keyboard.press("Control+A")  # an undone prompt is put back into the box
    page.keyboard.insert_text(prompt)
    page.wait_for_timeout(500)
    page.keyboard.press("Enter")
    page.locator(_WORKING).or_(page.locator(_PROMPTS, has_text=prompt)).first.wait_for()
    # While the extension starts, the editor ends the turn and begins it again.
    quiet = 0
    while quiet < _QUIET_SECONDS:
        page.wait_for_timeout(1_000)
        quiet = 0 if page.locator(_WORKING).count() else quiet + 1
    print(*page.locator(_ANSWERS).all_inner_texts()[-1:])


def _undo(page):
    _focus_input(page)
    for key in ("Control+ArrowUp", "End", "Delete"):
        page.keyboard.press(key)
        page.wait_for_timeout(1_000)


def _await_save(page):
    """So that a later run can go on with the chat: a browser's tab, when closed, does not save it."""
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
    url, *prompts = [each for each in arguments if each != "--continue"]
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
            for prompt in prompts:
                if prompt == "--undo":
                    _undo(page)
                else:
                    _ask(page, prompt)
            _await_save(page)
            page.goto("about:blank")
        finally:
            browser.close()
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1:])
