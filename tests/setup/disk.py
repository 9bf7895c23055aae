"""Helpers for comparing whole folders, and for pretending that a host is installed."""

import contextlib
import os
import pty
import shutil
import subprocess

import click

from tests.world import BIN


def snapshot(world):
    """Every folder, link and file with its mode, but for git's files and the parse cache."""
    found = {}
    for path in sorted(world.base.rglob("*")):
        name = path.relative_to(world.base).as_posix()
        if "/.git/" in name or name.startswith("home/.local/state") or name == "home/.local":
            continue
        if path.is_symlink():
            found[name] = os.readlink(path)
        else:
            found[name] = (path.stat().st_mode, path.read_bytes() if path.is_file() else None)
    return found


def forget(world):
    shutil.rmtree(world.state)


def pretend(world, *programs):
    """Put programs of these names on PATH."""
    folder = world.base / "programs"
    folder.mkdir(exist_ok=True)
    for program in programs:
        (folder / program).write_text("#!/bin/sh\n")
        (folder / program).chmod(0o755)
    world.env["PATH"] = f"{folder}{os.pathsep}{world.env['PATH']}"


def at_a_terminal(world, *arguments, typed, columns=80):
    """The lines that a person sees who runs kload and types this."""
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    env = world.env | {"COLUMNS": str(columns)}
    shown = b""
    with subprocess.Popen(
        [BIN / "kload", *arguments], stdin=theirs, stdout=theirs, stderr=theirs, cwd=world.project, env=env
    ):
        os.close(theirs)
        with contextlib.suppress(OSError):  # which is how Linux says that the other side has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return click.unstyle(shown.decode()).splitlines()


def agent(name, *extra):
    return "\n".join(
        ["---", f"name: {name}", "description: Reviews.", *extra, "---", "Review the change.", ""]
    )
