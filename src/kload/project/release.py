"""`minVersion` and `installFrom`: which kload a team needs, and where it gets it.

Both are a stranger's text. They are compared and shown, and never run, fetched or put into a hook entry.
"""

from __future__ import annotations

import os
import sys

from kload import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Problem
    from kload.project.config import Config

TOO_OLD = "kload-too-old"


def unmet(config: Config) -> list[Problem]:
    """Each file is judged alone, so that a package's cannot lower what the project's root asks for."""
    problems = []
    for layer in config.layers:
        least = layer.values.get("minVersion")
        if least and _numbers(least) > _numbers(__version__):
            message = f"kload {least} or later is needed, and this is {__version__}; {how_to_upgrade(config)}"
            problems.append(layer.problem("minVersion", TOO_OLD, message))
    return problems


def how_to_upgrade(config: Config) -> str:
    if not config.install_from:
        return "install a newer kload from where you got this one, then run `kload install`"
    environment = os.path.dirname(os.path.dirname(sys.executable))
    installer = "pipx install --force"
    if os.path.exists(os.path.join(environment, "uv-receipt.toml")):
        installer = "uv tool install --reinstall"
    command = f"{installer} {quoted_source(config)}"
    return f"if you trust the source that installFrom names, run `{command}`, then `kload install`"


def quoted_source(config: Config) -> str:
    """One word in sh, PowerShell and cmd, since the key takes no character that is special inside quotes."""
    return f'"{config.install_from}"'


def _numbers(version: str) -> list[int]:
    """The first three, so that 1.2 is 1.2.0, and so is a build such as 1.2.0rc1."""
    numbers = [0, 0, 0]
    for index, part in enumerate(version.split(".")[:3]):
        digits = part.removesuffix(part.lstrip("0123456789"))
        numbers[index] = int(digits or 0)
    return numbers
