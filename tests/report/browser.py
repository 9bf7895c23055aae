"""Headless Chromium from PATH, installed on first use where apt-get may do so."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


class NoBrowser(Exception):
    pass


def _found():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def _install():
    if not shutil.which("apt-get"):
        raise NoBrowser("chromium is not on PATH, and there is no apt-get to install it")
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if sudo and not shutil.which("sudo"):
        raise NoBrowser("chromium is not on PATH, and installing it needs root or sudo")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    for arguments in (["update"], ["install", "--yes", "--no-install-recommends", "chromium"]):
        done = subprocess.run([*apt, *arguments], capture_output=True, text=True, timeout=900)
    if not _found():
        raise NoBrowser(f"chromium is not on PATH, and apt-get could not install it: {done.stderr[-400:]}")


@contextmanager
def chromium():
    if not _found():
        _install()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=_found(), args=_FLAGS)
        yield browser
        browser.close()
