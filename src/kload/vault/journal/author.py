"""Who is writing an entry."""

import getpass
import os

from kload.vault import Vault
from kload.vault.git import Git


def name(vault: Vault) -> str:
    """The agent, where its launcher names it; else the person whom git would name; else the account."""
    for variable in ("AGENT_NAME", "AGENT_ID", "GIT_AUTHOR_NAME"):
        if os.environ.get(variable, "").strip():
            return os.environ[variable]
    configured = Git(vault.folder).maybe("config", "user.name")
    try:
        return configured or getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return ""
