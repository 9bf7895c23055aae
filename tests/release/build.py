"""A throwaway world that runs one build of kload: the one under test, or the release that is recorded."""

import json
import os
from pathlib import Path

from tests.world import BIN, World


class Build(World):
    def __init__(self, base, bin_dir=BIN):
        super().__init__(base)
        self.bin = Path(bin_dir)
        self.env["PATH"] = os.pathsep.join([str(self.bin), os.defpath])

    def kload(self, *arguments, code=0, **options):
        """`code=None` accepts any exit code."""
        done = self.run(self.bin / "kload", *arguments, **options)
        assert "Traceback" not in done.stderr
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    def path(self, name):
        """In the project, or in the home folder after `~/`."""
        return self.home / name[2:] if name.startswith("~/") else self.project / name

    def write_all(self, files):
        for name, content in files.items():
            self.write(name, content)

    def files(self):
        """Every file and link but git's, by the name that `path` takes."""
        found = {}
        for prefix, folder in (("", self.project), ("~/", self.home)):
            for path in sorted(folder.rglob("*")):
                if ".git" not in path.parts and (path.is_symlink() or path.is_file()):
                    found[prefix + path.relative_to(folder).as_posix()] = path
        return found

    def ledger(self):
        days = sorted(self.state.glob("projects/*/ledger/*.jsonl"))
        return [json.loads(line) for day in days for line in day.read_bytes().splitlines()]

    def errors(self):
        log = self.state / "errors.log"
        return log.read_text() if log.exists() else ""
