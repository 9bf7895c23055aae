"""A throwaway home and project, and the real commands run inside them."""

import json
import os
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
# The script that an older pip writes imports `re`, which would hide what the hook itself imports.
BARE_HOOK = (sys.executable, "-P", "-Ximporttime", "-c", "from kload.hook import main; main()")
SHARED = Path(__file__).resolve().parents[2] / "shared"


class World:
    def __init__(self, base):
        self.base = base
        self.home = base / "home"
        self.project = base / "project"
        self.state = self.home / ".local/state/kload"
        self.expects_errors = False  # otherwise a line in kload's error log fails the test
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(BIN), os.defpath]),
            "LANG": "C.UTF-8",
            "TERM": "xterm",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.invalid",
        }
        self.home.mkdir()
        self.project.mkdir()
        self.git("init", "-q", "-b", "main")

    def write(self, name, content):
        """Text, bytes or JSON data, at a path in the project, or in the home folder after `~/`."""
        name = str(name)
        path = self.home / name[2:] if name.startswith("~/") else self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=2)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *argv, cwd=None, env=None, stdin=""):
        return subprocess.run(
            [str(word) for word in argv],
            input=stdin,
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def git(self, *arguments, cwd=None):
        done = self.run("git", *arguments, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def kload(self, *arguments, code=0, **options):
        done = self.run(BIN / "kload", *arguments, **options)
        assert "Traceback" not in done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.kload(*arguments, "--json", **options).stdout)

    def hook(self, host, payload, *arguments, **options):
        """One `kload-hook` process; its standard output."""
        done = self.run(BIN / "kload-hook", host, *arguments, stdin=json.dumps(payload), **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout


def counting_launcher(world):
    """Gives a function that says how many hook processes have started since its last call."""
    log = world.write("~/starts", "")
    script = f'#!/bin/sh\necho >> "{log}"\nexec "{BIN}/kload-hook" "$@"\n'
    world.write("~/.local/share/kload/bin/kload-hook", script).chmod(0o755)

    def count():
        lines = len(log.read_text())
        log.write_text("")
        return lines

    return count
