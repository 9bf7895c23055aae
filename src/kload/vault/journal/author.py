"""Who is writing an entry."""

import configparser
import getpass
import os

from kload.project import folders
from kload.store import files
from kload.vault import Vault


def name(vault: Vault) -> str:
    """The agent, where its launcher names it; else the person whom git would name; else the account."""
    for variable in ("AGENT_NAME", "AGENT_ID", "GIT_AUTHOR_NAME"):
        if os.environ.get(variable, "").strip():
            return os.environ[variable]
    try:
        return _configured(vault) or getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return ""


def _configured(vault: Vault) -> str:
    """From git's own files, since no git is run for a project without trust."""
    root = vault.project.root
    paths = [os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "config"), "~/.gitconfig"]
    own = os.path.join(folders.repository(root), "config")
    if vault.project.in_reach(own):
        paths.append(own)
    config = configparser.ConfigParser(
        allow_no_value=True, strict=False, interpolation=None, inline_comment_prefixes=("#", ";")
    )
    for path in paths:
        try:
            lines = files.read_text(folders.expand(path, root)).splitlines()
            config.read_file(line.strip() for line in lines)  # to git, an indent continues no value
        except (OSError, configparser.Error):
            continue
    return (config.get("user", "name", fallback="") or "").strip('"')
