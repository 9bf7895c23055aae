"""A copy of a real repository as a differential trial, with a codeword after each instruction file."""

import json
import posixpath
import re
import shutil
import subprocess
from fnmatch import fnmatch

from tests.wire import trials
from tests.wire.oracle import Verdict
from tests.wire.project_model import SOURCES, Action, Project, codewords, is_inside

_RULE_FILE = re.compile(
    r"(?:(?P<folder>.*?)/)??(?:"
    r"(?P<whole>(?:\.claude/)?CLAUDE\.md|CLAUDE\.local\.md|AGENTS\.md|GEMINI\.md|\.cursorrules"
    r"|\.github/copilot-instructions\.md)"
    r"|(?P<claude>\.claude/rules)/.*\.md|(?P<cursor>\.cursor/rules)/.*\.mdc"
    r"|(?P<copilot>\.github/instructions)/.*\.instructions\.md)"
)
# A stranger's hooks, plugins and MCP servers must not run here, so the copy goes without hosts' settings.
_HOST_SETTINGS = re.compile(
    r"(.*/)?(\.?mcp\.json|opencode\.jsonc?|\.env|(\.codex|\.opencode|\.grok|\.github/(hooks|copilot))/.*"
    r"|\.(claude|gemini|cursor)/(settings.*|hooks)\.json|\.github/lsp\.json)"
)
_FRONTMATTER = re.compile(r"\A---\n(.*?)\n---[ \t]*\n", re.DOTALL)
_CODE = (".ts", ".tsx", ".js", ".py", ".go", ".rs", ".sql", ".sh")
_DATA = (".md", ".json", ".txt", ".yml")  # for a folder that has no code


class RepositoryTrial:
    """Always-on and whole-folder files are due. No glob is worked out: a scoped rule may be there once."""

    may_run_out_of_room = True  # under the budget that `kload init` chooses

    def __init__(self, host, checkout):
        self.checkout = checkout
        self.name = checkout.name
        listing = subprocess.run(["git", "ls-files", "-z"], cwd=checkout, capture_output=True, check=True)
        self.paths = []
        for path in listing.stdout.decode().split("\0"):
            file = checkout / path
            inside = file.is_file() and file.resolve().is_relative_to(checkout)
            if inside and not _HOST_SETTINGS.fullmatch(path):
                self.paths.append(path)
        self.rules = {path: match for path in self.paths if (match := _RULE_FILE.fullmatch(path))}
        self.imports = {path: self._imports_of(path) for path in self.rules}
        self.texts = {}
        numbers = {}
        for path in self.rules:
            for document in [path, *self.imports[path]]:
                essence = self._essence(document)
                if essence:
                    self.texts[document] = numbers.setdefault(essence, len(numbers) + 1)
        self.project = Project(host, 0, script=self._script())

    def _read(self, path):
        return (self.checkout / path).read_text(encoding="utf-8", errors="replace")

    def _imports_of(self, path):
        """Only the plainest form, one hop deep: a line of a whole-folder file that is nothing else."""
        if self.rules[path]["whole"] in (None, ".cursorrules"):
            return []
        prose = re.sub(r"(?ms)^```.*?^```", "", self._read(path))
        names = re.findall(r"(?m)^@(\S+\.md)$", prose)
        targets = [posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names]
        return [target for target in targets if target in self.paths]

    def _essence(self, path):
        """What two files must share to be the same text."""
        body = re.sub(r"(?ms)^<!--.*?-->[ \t]*$", "", _FRONTMATTER.sub("", self._read(path)))
        title = f"# {(self.checkout / path).resolve().name}"
        lines = [line.strip() for line in body.splitlines()]
        return "\n".join(line for line in lines if line and line != title and not re.fullmatch(r"@\S+", line))

    def _script(self):
        """Touch one small file in each of the folders that have the most rules, and one at the root."""
        folders = [match["folder"] for match in self.rules.values() if match["folder"]]
        folders = [*sorted(set(folders), key=lambda folder: (-folders.count(folder), folder))[:4], ""]
        candidates = [path for path in self.paths if path.endswith(_CODE) and "/." not in f"/{path}"]
        candidates += [path for path in self.paths if path.endswith(_DATA) and path not in self.rules]
        touched = []
        for folder in folders:
            for path in candidates:
                if not is_inside(path, folder) or path in touched or path in self.texts:
                    continue
                if 0 < (self.checkout / path).stat().st_size < 8000:
                    touched.append(path)
                    break
        script = [Action("read", path) for path in touched]
        if len(touched) > 1:
            script[1] = Action("shell", touched[1], command="wc -l {}")
        return [*script, Action("idle")]

    def fingerprint(self):
        return repr([self.project, self.paths, [self._read(path) for path in self.texts]])

    def codewords(self, text):
        return codewords(text)[1:]

    def build(self, box, with_kload):
        for path in self.paths:
            source, copy = self.checkout / path, box.path(path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_symlink():
                target = box.path(str(source.resolve().relative_to(self.checkout)))
                copy.symlink_to(posixpath.relpath(target, copy.parent))
            elif path in self.texts:
                copy.write_bytes(
                    source.read_bytes() + f"\n\n{self.codewords(self.texts[path])[0]}\n".encode()
                )
            else:
                shutil.copyfile(source, copy)
        gemini = self.checkout / ".gemini/settings.json"
        if gemini.is_file():
            names = json.loads(gemini.read_text()).get("context", {}).get("fileName")
            box.write({".gemini/settings.json": {"context": {"fileName": names}} if names else {}})
        trials.git(box, "add", "--all", "--force", "--intent-to-add")
        if with_kload:
            trials.kload(box, "init", "--yes")

    def verdicts(self, context, touches, config):
        found = {}
        for path, match in self.rules.items():
            folder = match["folder"] or ""
            if folder and not any(is_inside(touch.path, folder) for touch in touches):
                continue
            kind = match[match.lastgroup]
            verdict = Verdict.DUE if self._always_on(path, kind) else Verdict.OPTIONAL
            if SOURCES[kind] not in config.get("ruleSources", []):
                verdict = Verdict.IDLE
            if any(fnmatch(path, entry) for entry in config.get("exclude", [])):
                verdict = Verdict.EXCLUDED
            for document in [path, *self.imports[path]]:
                if document in self.texts:
                    text = self.texts[document]
                    found[text] = max(verdict, found.get(text, Verdict.IDLE))
        return found

    def _always_on(self, path, kind):
        frontmatter = _FRONTMATTER.match(self._read(path))
        header = frontmatter[1] if frontmatter else ""
        if kind == ".claude/rules":
            return "paths:" not in header
        if kind == ".cursor/rules":
            return "alwaysApply: true" in header
        if kind == ".github/instructions":
            return not header
        return True
