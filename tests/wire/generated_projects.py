"""Makes up a project from a host's name and a seed."""

import itertools
import json
import posixpath
import random

from tests.wire.project_model import (
    GLOBS,
    IMPORT_DEPTHS,
    IMPORT_FORMS,
    IMPORT_READERS,
    KNOWLEDGE,
    NO_RULE,
    PROJECT,
    SOURCES,
    Action,
    Document,
    Exclusion,
    Project,
    Subagent,
    codewords,
    is_inside,
)

PACKAGES = ("apps", "apps/web", "services/api", "legacy")
DEPENDENCIES = ("node_modules/dep", "vendor/dep", ".venv/lib/site-packages/dep")
CODE = ("src/a.ts", "src/deep/b.py", "db/1.sql", "notes.txt")
DEPENDENCY_CODE = "index.cjs"  # no glob matches it
WORKTREES = (".worktrees/w", ".claude/worktrees/w", "../beside")
SHELL_COMMANDS = ("cat {}", "wc -l {}", "head -n 1 {} | sort")
DISGUISES = ("", "comment", "crlf", "blank lines", "title")
EVERY_KIND = [*SOURCES, "~"]

# How often a kind is at the root. Packages have each half as often.
CHANCES = {
    "CLAUDE.md": 0.65,
    "AGENTS.md": 0.75,
    "GEMINI.md": 0.4,
    ".claude/CLAUDE.md": 0.25,
    "CLAUDE.local.md": 0.25,
    ".cursorrules": 0.2,
    ".github/copilot-instructions.md": 0.4,
}
RULE_FOLDERS = {
    ".claude/rules": ".md",
    ".cursor/rules": ".mdc",
    ".github/instructions": ".instructions.md",
    KNOWLEDGE: ".md",
}
USER_FILES = {
    "claude": "~/.claude/CLAUDE.md",
    "codex": "~/.codex/AGENTS.md",
    "copilot": "~/.copilot/copilot-instructions.md",
    "gemini": "~/.gemini/GEMINI.md",
    "grok": "~/.grok/AGENTS.md",
    "opencode": "~/.config/opencode/AGENTS.md",
}
SUBAGENTS = {
    "claude": ("general-purpose", "Explore", "lean"),
    "codex": ("default",),
    "copilot": ("general-purpose", "explore"),
    "gemini": ("helper",),
    "grok": ("general-purpose", "lean"),
    "opencode": ("general",),
}
AGENT_HEADERS = {
    ("claude", "lean"): "omitClaudeMd: true\n",
    ("claude", "isolated"): "isolation: worktree\n",
    ("gemini", "helper"): "",
    ("grok", "lean"): "agentsMd: false\n",
}


def generate(host, seed):
    return _Generator(host, seed).generate()


def render(document, in_worktree=False):
    """The contents of a document's file."""
    text = document.text
    if in_worktree and document.worktree_text is not None:
        text = document.worktree_text
    blocks = []
    if document.disguise == "comment":
        blocks.append(f"<!-- Generated for {document.kind}. Do not edit. -->")
    if document.disguise == "title":
        blocks.append(f"# {posixpath.basename(document.path)}")
    if text is not None:
        start, end = codewords(text)
        blocks.append(f"This text opens with {start}")
        lines = range(document.filler_lines)
        blocks.append("\n".join(f"Point {n:04} of text {text:03} is to be kept in mind." for n in lines))
    for form, target in document.imports:
        blocks.append(
            form.format(posixpath.relpath(f"/p/{target}", posixpath.dirname(f"/p/{document.path}")))
        )
    if text is not None:
        blocks.append(f"This text closes with {end}")
    content = ("\n\n\n" if document.disguise == "blank lines" else "\n\n").join(blocks) + "\n"
    if document.header:
        content = f"---\n{document.header}\n---\n{content}"
    return content.replace("\n", "\r\n") if document.disguise == "crlf" else content


class _Generator:
    def __init__(self, host, seed):
        self.random = random.Random(f"{host} {seed}")
        self.project = Project(host, seed)
        self.documents = self.project.documents
        self.numbers = itertools.count(1)
        self.folders = ["", *self.random.sample(PACKAGES, self.random.randint(1, 3))]
        self.unread_settings = []  # the scopes of Claude's settings that the host leaves out
        self.isolates_an_agent = host == "claude" and self.chance(0.08)

    def generate(self):
        self.lay_out()
        for folder in [*self.folders, *self.project.dependencies]:
            self.add_rules(folder)
        self.add_user_files()
        self.add_imports()
        self.add_copies()
        self.set_up_kload()
        getattr(self, f"configure_{self.project.host}")()
        if not self.isolates_an_agent:  # no setting can name the files of its worktree beforehand
            self.add_exclusions()
        self.change_worktree()
        self.write_script()
        return self.project

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, items, most):
        return self.random.sample(items, min(len(items), self.random.randint(1, most)))

    def settings(self, path):
        return self.project.files.setdefault(path, {})

    # Files

    def lay_out(self):
        project = self.project
        for folder, name in itertools.product(self.folders, CODE):
            project.files[posixpath.join(folder, name)] = "the file's contents\n"
        ignored = []
        if self.chance(0.25):
            dependency = self.random.choice(DEPENDENCIES)
            project.dependencies.append(dependency)
            project.files[f"{dependency}/{DEPENDENCY_CODE}"] = "the file's contents\n"
            project.files["go.mod"] = "module example\n"
            ignored += ["node_modules/", ".venv/"]
        if self.chance(0.3) and not self.isolates_an_agent:
            project.worktree = self.random.choice(WORKTREES)
            project.starts_in_worktree = self.chance(0.3)
        elif project.host == "claude" and self.chance(0.1) and not self.isolates_an_agent:
            project.worktree = ".claude/worktrees/w"  # the one that a session can enter
        if self.chance(0.3) and not self.isolates_an_agent:
            project.start_folder = self.random.choice(self.folders)
        if self.chance(0.35):
            project.uncommitted.append(".claude")
            if self.chance(0.5):
                ignored.append("/.claude/")
        if self.chance(0.5):
            ignored.append("/CLAUDE.local.md")
        project.files[".gitignore"] = "".join(f"{line}\n" for line in ignored)

    def add(self, path, kind, folder=""):
        self.documents[path] = Document(path, kind, folder, next(self.numbers))
        return self.documents[path]

    def add_rules(self, folder):
        rate = 0.5 if folder else 1
        for kind, probability in CHANCES.items():
            if self.chance(probability * rate):
                self.add(posixpath.join(folder, kind), kind, folder)
        if posixpath.join(folder, "AGENTS.md") in self.documents and self.chance(0.2):
            self.add(posixpath.join(folder, "AGENTS.override.md"), "AGENTS.override.md", folder)
        for kind, suffix in RULE_FOLDERS.items():
            for _ in range(3):
                if self.chance(0.45 * rate):
                    name = f"{self.random.choice(['', '', 'team/'])}rule{len(self.documents)}{suffix}"
                    self.scope(self.add(posixpath.join(folder, kind, name), kind, folder), list(GLOBS))

    def add_user_files(self):
        for kind in (".claude/rules", KNOWLEDGE):
            if self.chance(0.3):
                self.scope(self.add(f"~/{kind}/mine.md", kind), ["**/*.ts", "**/*.{py,sql}", "**/*.rs"])
        for path in (USER_FILES["claude"], USER_FILES[self.project.host]):
            if self.chance(0.25):
                self.add(path, NO_RULE)

    def scope(self, document, globs):
        """Give a rule frontmatter in its own tool's format."""
        mode = self.random.choice(["always", "always", "globs", "globs", "globs", "on request"])
        if mode == "on request" and document.kind == ".claude/rules":
            mode = "globs"
        document.always = mode == "always"
        if mode == "globs":
            document.globs = self.some(globs, 2)
        listed, joined = json.dumps(document.globs), ",".join(document.globs)
        headers = {
            ".claude/rules": {"always": "", "globs": f"paths: {listed}"},
            ".cursor/rules": {
                "always": "globs:\nalwaysApply: true",
                "globs": f"globs: {joined}\nalwaysApply: false",
                "on request": "description: For releases\nalwaysApply: false",
            },
            ".github/instructions": {
                "always": 'applyTo: "**"',
                "globs": f'applyTo: "{joined}"',
                "on request": 'applyTo: "**/*.rs"',
            },
            KNOWLEDGE: {
                "always": "always: true",
                "globs": f"paths: {listed}",
                "on request": "keywords: [yak]",
            },
        }
        document.header = headers[document.kind][mode]
        if document.kind == ".github/instructions" and self.chance(0.35):
            agents = self.random.choice(
                ["coding-agent", "cloud-agent", "[code-review, cloud-agent]", "code-review"]
            )
            document.header += f"\nexcludeAgent: {agents}"
            document.for_no_coding_agent = agents != "code-review"

    def in_project(self):
        return [document for document in self.documents.values() if not document.path.startswith(("~", ".."))]

    def add_imports(self):
        for document in self.in_project():
            if document.kind in IMPORT_READERS and self.chance(0.2):
                self.add_chain(document)
            elif document.kind in IMPORT_READERS and self.chance(0.3):
                self.import_another_tools_file(document)
            elif document.kind in (".cursor/rules", ".github/instructions") and self.chance(0.1):
                document.imports.append(("@{}", self.add_imported(document).path))

    def add_imported(self, importer):
        return self.add(posixpath.join(importer.folder, f"docs/part{len(self.documents)}.md"), NO_RULE)

    def add_chain(self, top):
        depth = IMPORT_DEPTHS[IMPORT_READERS[top.kind]]
        chain = [top]
        for _ in range(self.random.choice([1, 1, 2, depth, depth + 1])):
            chain.append(self.add_imported(top))
            chain[-2].imports.append((self.random.choice(["@{}", "See @{} for more."]), chain[-1].path))
        if self.chance(0.25):
            chain[-1].imports.append(("@{}", self.random.choice(chain[1:]).path))
        if self.chance(0.6):
            top.imports.append((self.random.choice(list(IMPORT_FORMS)), self.add_imported(top).path))
        if not self.project.worktree and self.chance(0.15):
            top.imports.append(("@{}", self.add(f"../outside{len(self.documents)}.md", NO_RULE).path))

    def import_another_tools_file(self, document):
        names = ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")
        paths = [posixpath.join(document.folder, name) for name in names]
        targets = [path for path in paths if path in self.documents and path != document.path]
        if targets and document.kind != ".claude/rules":
            document.imports.append(("@{}", self.random.choice(targets)))
            if self.chance(0.5):
                document.text = None
                document.disguise = self.random.choice(["", "title"])

    def add_copies(self):
        free = []
        for document in self.documents.values():
            if not document.imports and document.kind != KNOWLEDGE and not document.path.startswith(".."):
                free.append(document)
        self.random.shuffle(free)
        # Whole-folder files are the ones that teams share between tools, so they come first.
        free.sort(key=lambda document: document.kind in RULE_FOLDERS and self.chance(0.7), reverse=True)
        for _ in range(self.random.randint(0, 4)):
            if len(free) < 2:
                return
            original = free.pop()
            neighbours = [document for document in free if document.folder == original.folder]
            copy = self.random.choice(neighbours if neighbours and self.chance(0.7) else free)
            free.remove(copy)
            copy.text = original.text
            both_plain = {copy.kind, original.kind} <= {"CLAUDE.md", "AGENTS.md", "GEMINI.md"}
            if both_plain and copy.folder == original.folder and self.chance(0.6):
                copy.link_to = original.path
            else:
                copy.disguise = self.random.choice(DISGUISES)

    def lengthen(self, kind, folders, lines):
        """Make one file longer than its host will take."""
        for document in self.in_project():
            if document.kind == kind and document.folder in folders and document.text is not None:
                for copy in self.documents.values():
                    if copy.text == document.text:
                        copy.filler_lines = lines
                return

    def change_worktree(self):
        if not self.project.worktree:
            return
        shared = {document.link_to for document in self.documents.values()}
        for document in self.documents.values():
            shared.update(target for _, target in document.imports)
        absent = [*self.project.uncommitted, *self.project.dependencies, "CLAUDE.local.md"]
        for document in self.in_project():
            if document.path in shared or document.link_to or document.text is None:
                continue
            if not any(is_inside(document.path, path) for path in absent) and self.chance(0.3):
                document.worktree_text = next(self.numbers)

    # Settings

    def set_up_kload(self):
        self.project.config = {"maxTokens": 200_000, "exclude": []}
        self.project.uses_init = self.chance(0.6)
        if not self.project.uses_init:
            sources = sorted(set(SOURCES.values()))
            self.project.config["ruleSources"] = self.random.sample(sources, self.random.choice([3, 4, 5, 5]))

    def configure_claude(self):
        project = self.project
        if self.chance(0.08):
            user_variables = self.settings("~/.claude/settings.json").setdefault("env", {})
            self.random.choice([project.environment, user_variables])["CLAUDE_CODE_DISABLE_CLAUDE_MDS"] = "1"
            project.kinds_off += EVERY_KIND
        elif self.chance(0.1):
            project.arguments += ["--setting-sources", "user,project"]
            project.kinds_off.append("CLAUDE.local.md")
            self.unread_settings.append("local")
        elif self.chance(0.08):
            project.arguments.append("--setting-sources=user,local")
            project.kinds_off += ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules"]
            project.kinds_in_doubt += list(SOURCES)
            self.unread_settings.append("project")
        if self.chance(0.2):
            mode = self.random.choice(["claude-md-and-agents-md", "claude-md-and-agents-md", "claude-md"])
            options = {"agents-md@builtin": {"options": {"instructionFiles": mode}}}
            self.settings("~/.claude/settings.json")["pluginConfigs"] = options
            if mode == "claude-md":
                project.kinds_in_doubt.append("AGENTS.md")
        if self.chance(0.15):
            project.environment["CLAUDE_CODE_DISABLE_1M_CONTEXT"] = "1"
            self.lengthen("CLAUDE.md", PACKAGES, 950)

    def configure_codex(self):
        project = self.project
        if self.chance(0.45):
            names = self.some(["CLAUDE.md", "GEMINI.md", ".cursorrules"], 3)
            self.set_for_codex(
                "project_doc_fallback_filenames", names, ["user", "project", "profile", "flag"]
            )
        if self.chance(0.06):
            self.set_for_codex("project_doc_max_bytes", 0, ["user", "profile", "flag"])
            project.kinds_off += EVERY_KIND
        elif self.chance(0.05):
            project.untrusted = True
            project.kinds_off += EVERY_KIND
        elif self.chance(0.25):
            limit = self.random.randint(60, 300)
            self.set_for_codex("project_doc_max_bytes", limit, ["user", "project", "profile", "flag"])
        elif self.chance(0.15):
            self.lengthen("AGENTS.md", self.folders, 800)

    def set_for_codex(self, key, value, scopes):
        scope = self.random.choice(scopes)
        if scope == "flag":
            self.project.arguments += ["-c", f"{key}={json.dumps(value)}"]
            return
        paths = {
            "user": "~/.codex/config.toml",
            "project": ".codex/config.toml",
            "profile": "~/.codex/work.config.toml",
        }
        self.settings(paths[scope])[key] = value
        if scope == "profile" and "--profile" not in self.project.arguments:
            self.project.arguments += ["--profile", "work"]

    def configure_copilot(self):
        project = self.project
        project.arguments.append("--allow-all-paths")
        if self.chance(0.08):
            project.arguments.append("--no-custom-instructions")
            project.kinds_off += EVERY_KIND
        if self.chance(0.2):
            project.environment["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] = f"{PROJECT}/{self.folders[-1]}"

    def configure_gemini(self):
        for path in ("~/.gemini/settings.json", ".gemini/settings.json"):
            if self.chance(0.35):
                names = self.some(["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"], 2)
                context = {"fileName": names[0] if self.chance(0.3) else names}
                if self.chance(0.2):
                    context["importFormat"] = "flat"
                self.settings(path)["context"] = context
        if self.chance(0.1):
            self.lengthen("GEMINI.md", PACKAGES, 1500)

    def configure_grok(self):
        project = self.project
        switches = {"rules": [".claude/rules", "~"], "agents": [".claude/CLAUDE.md"]}
        for key, kinds in switches.items():
            if not self.chance(0.15):
                continue
            project.kinds_in_doubt += kinds
            if self.chance(0.5):
                project.environment[f"GROK_CLAUDE_{key.upper()}_ENABLED"] = "0"
            else:
                compat = self.settings("~/.grok/config.toml").setdefault("compat", {"claude": {}})
                compat["claude"][key] = False
        if self.chance(0.2):
            folders = [f"{PROJECT}/{name}" for name in self.some([".github/instructions", "docs"], 2)]
            self.settings("~/.grok/config.toml")["paths"] = {"extra_rule_dirs": folders}
        if self.chance(0.15):
            project.files["~/.gitignore"] = "AGENTS.md\n"

    def configure_opencode(self):
        project = self.project
        user = "~/.config/opencode/opencode.json"
        self.settings(user)["permission"] = {"external_directory": "allow"}
        entries = [".cursor/rules/*.mdc", ".claude/rules/**/*.md", ".github/copilot-instructions.md"]
        entries += ["CLAUDE.md", "docs/*.md", "**/AGENTS.md"]
        for path in (user, "opencode.json", "team.json"):
            if self.chance(0.25):
                self.settings(path)["instructions"] = self.some(entries, 2)
        if "team.json" in project.files:
            project.environment["OPENCODE_CONFIG"] = f"{PROJECT}/team.json"
        if self.chance(0.1):
            project.environment["OPENCODE_DISABLE_CLAUDE_CODE"] = "1"
            project.kinds_in_doubt += ["~", *(kind for kind, source in SOURCES.items() if source == "claude")]
        elif self.chance(0.05):
            project.environment["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
            project.kinds_in_doubt += EVERY_KIND

    def add_exclusions(self):
        paths = [document.path for document in self.in_project()]
        rules = [path for path in paths if self.documents[path].kind != NO_RULE]
        if rules and self.chance(0.3):
            path = self.random.choice(rules)
            self.project.config["exclude"].append(path)
            self.project.exclusions.append(Exclusion("exclude", [path], self.ending_in(path), False))
        scopes = ["user", "project", "local"]
        if self.project.host == "claude":
            scopes.append("flag")
        for scope in scopes:
            if paths and self.chance(0.2):
                claudes = [path for path in rules if SOURCES.get(self.documents[path].kind) == "claude"]
                self.exclude_for_claude(
                    self.random.choice(claudes if claudes and self.chance(0.6) else paths), scope
                )

    def ending_in(self, path):
        return [other for other in self.documents if f"/{other}".endswith(f"/{path}")]

    def exclude_for_claude(self, path, scope):
        project = self.project
        form = self.random.choice(["anywhere", "anywhere", "folder", "absolute", "relative"])
        if form == "folder" and "legacy" in self.folders:
            pattern = "**/legacy/**"
            exclusion = Exclusion(
                "claudeMdExcludes", [p for p in self.documents if is_inside(p, "legacy")], [], True
            )
        elif form == "absolute":
            pattern = f"{PROJECT}/{path}"
            exclusion = Exclusion("claudeMdExcludes", [path], [], False)
        elif form == "relative" and scope in ("project", "local"):
            pattern = path
            exclusion = Exclusion("claudeMdExcludes", [path], self.ending_in(path), False)
        else:
            pattern = f"**/{path}"
            exclusion = Exclusion("claudeMdExcludes", self.ending_in(path), [], True)
        # Claude Code reads the project's settings only in the folder where it starts.
        elsewhere = project.start_folder or project.starts_in_worktree
        if scope in self.unread_settings or (scope == "project" and elsewhere):
            exclusion.certain, exclusion.doubtful = [], exclusion.certain + exclusion.doubtful
        project.exclusions.append(exclusion)
        files = {
            "user": "~/.claude/settings.json",
            "project": ".claude/settings.json",
            "local": ".claude/settings.local.json",
        }
        if scope == "flag":
            project.arguments += ["--settings", json.dumps({"claudeMdExcludes": [pattern]})]
        else:
            self.settings(files[scope])["claudeMdExcludes"] = [pattern]

    # The session

    def write_script(self):
        project = self.project
        script = [self.touch(verb) for verb in self.random.sample(["read", "read", "write", "shell"], 4)]
        if project.dependencies and not project.starts_in_worktree:
            path = f"{project.dependencies[0]}/{DEPENDENCY_CODE}"
            script.append(self.action("shell" if project.host == "gemini" else "read", path, False))
        at_the_root = not project.start_folder and not project.starts_in_worktree
        if project.host == "claude" and project.worktree == ".claude/worktrees/w" and at_the_root:
            project.arguments += ["--allowedTools", "EnterWorktree"]
            script += [Action("enter"), self.action("read", "src/a.ts", True)]
            if self.chance(0.5):
                script += [Action("idle"), Action("compact"), self.action("read", "db/1.sql", True)]
        elif self.chance(0.25) or self.isolates_an_agent:
            self.add_subagent()
            script.insert(self.random.randint(0, len(script)), Action("spawn"))
        elif self.chance(0.25):
            again = self.random.choice([action for action in script if action.verb != "write"])
            script += [Action("idle"), Action("compact"), again, self.touch("read")]
        # What a host turns out not to have loaded is due at the next event, so each script leaves one.
        project.script = [*script, Action("idle")]

    def add_subagent(self):
        project = self.project
        name = "isolated" if self.isolates_an_agent else self.random.choice(SUBAGENTS[project.host])
        header = AGENT_HEADERS.get((project.host, name))
        if header is not None:
            definition = f"---\nname: {name}\ndescription: Helps\n{header}---\nHelp.\n"
            project.files[f"~/.{project.host}/agents/{name}.md"] = definition
        # An isolated agent's folder is not known beforehand, and a shell command takes a relative path.
        verbs = ["shell", "shell"] if name == "isolated" else ["read", "shell"]
        script = [*(self.touch(verb) for verb in verbs), Action("idle")]
        project.subagent = Subagent(name, script, instructions_off=name == "lean")

    def touch(self, verb):
        project = self.project
        in_worktree = project.starts_in_worktree or bool(project.worktree and self.chance(0.5))
        folder = self.random.choice(self.folders)
        name = self.random.choice(CODE)
        if verb == "write":
            name = name.replace(".", f"{next(self.numbers)}.")
        return self.action(verb, posixpath.join(folder, name), in_worktree)

    def action(self, verb, path, in_worktree):
        """The touch, or a shell command in its place where the host's own tool would refuse the path."""
        project = self.project
        place = path
        if in_worktree and not project.starts_in_worktree:
            place = f"{project.worktree}/{path}"
        outside = place.startswith("..") or not is_inside(place, project.start_folder)
        guarded = outside or (in_worktree and project.worktree.startswith(".claude"))
        if guarded and verb == "write" and project.host in ("claude", "gemini"):
            return Action("shell", "src/a.ts", in_worktree, "cat {}")
        if verb == "shell" or (guarded and project.host == "gemini"):
            return Action("shell", path, in_worktree, self.random.choice(SHELL_COMMANDS))
        return Action(verb, path, in_worktree)
