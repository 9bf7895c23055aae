"""A throwaway HOME and git project, and an environment that holds nothing of the user's."""

import json
import os
import shutil
import site
import sys
import sysconfig
from collections.abc import Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from kload.hosts.launching import Project
from kload.verify import process

Files = Mapping[str, str | bytes | Mapping[str, Any]]
"""Contents by path: relative to the project, or to HOME after `~/`. A mapping is written as JSON."""

_WINDOWS_NEEDS = ("COMSPEC", "PATHEXT", "SYSTEMROOT", "WINDIR")


class Sandbox:
    def __init__(
        self,
        root: Path,
        programs: Sequence[Path] = (),
        project: Path | None = None,
        cache: Path | None = None,
    ) -> None:
        self.root = root.resolve()
        self.home = self.root / "home"
        self.project = project.resolve() if project else self.root / "project"
        for folder in (self.home, self.project, self.root / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        self.env = _environment(self.home, self.root / "tmp", programs)
        if cache:  # shared between sandboxes, since Copilot unpacks itself there for seconds
            self.env["XDG_CACHE_HOME"] = str(cache)
        if git := shutil.which("git"):
            self.command([git, "init", "--quiet"])

    def path(self, name: str) -> Path:
        return self.home / name[2:] if name.startswith("~/") else self.project / name

    def write(self, files: Files) -> None:
        for name, content in files.items():
            path = self.path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            data = json.dumps(content, indent=2) if isinstance(content, Mapping) else content
            path.write_bytes(data.encode() if isinstance(data, str) else data)

    def merge(self, project: Project) -> None:
        """Add values to files under HOME, keeping what an install has put there."""
        for name, values in project.items():
            path = self.home / name
            text = path.read_text(encoding="utf-8") if path.exists() else ""
            if path.suffix == ".toml":
                self.write({f"~/{name}": tomlkit.dumps(_merged(tomlkit.parse(text).unwrap(), values))})
            else:
                lines = [line for line in text.splitlines() if not line.lstrip().startswith("//")]
                self.write({f"~/{name}": _merged(json.loads("\n".join(lines) or "{}"), values)})

    def command(self, argv: Sequence[str], cwd: str = ".", seconds: float = 60) -> process.Result:
        return process.run(argv, self.path(cwd), self.env, seconds)

    def kload(self, *arguments: str, cwd: str = ".") -> process.Result:
        # -P keeps the project's folder off the import path.
        program = "import sys; from kload.cli import main; sys.argv[0] = 'kload'; sys.exit(main())"
        return self.command([sys.executable, "-P", "-c", program, *arguments], cwd)


def _merged(target: MutableMapping[str, Any], values: Mapping[str, Any]) -> MutableMapping[str, Any]:
    for key, value in values.items():
        target[key] = _merged(target.get(key, {}), value) if isinstance(value, Mapping) else value
    return target


def _environment(home: Path, temporary: Path, programs: Sequence[Path]) -> dict[str, str]:
    tools = [Path(found) for name in ("kload-hook", "node", "git", "rg") if (found := shutil.which(name))]
    folders = [sysconfig.get_path("scripts"), *(str(path.parent) for path in (*programs, *tools)), os.defpath]
    env = {
        "HOME": str(home),
        "PATH": os.pathsep.join(dict.fromkeys(folders)),
        "TMPDIR": str(temporary),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "NO_COLOR": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    if site.ENABLE_USER_SITE:  # after `pip install --user`, kload lies in the real home
        env["PYTHONUSERBASE"] = site.getuserbase()
    if sys.platform == "win32":
        env |= {name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ}
        env |= {"USERPROFILE": str(home), "TEMP": str(temporary), "TMP": str(temporary)}
        env |= {"APPDATA": str(home / "AppData/Roaming"), "LOCALAPPDATA": str(home / "AppData/Local")}
    return env
