"""Sample projects. A text carries a `DOC-name` marker, by which it is known in a reply."""

MISSING = "gone.md"


def markdown(name, header=""):
    return (f"---\n{header}\n---\n" if header else "") + f"DOC-{name}\n"


def long_lines(name):
    """`long` takes two of Claude Code's parts, `huge` several, and `vast` more than it has."""
    count = {"long": 130, "huge": 450, "vast": 1_600}.get(name, 0)
    return [f"{name} line {number:04} é {'.' * 66}" for number in range(count)]


def long_markdown(name, header=""):
    return markdown(name, header) + "\n".join(long_lines(name)) + "\n"


def agent(name, files, more=""):
    return f"---\nname: {name}\ndescription: About {name}.\nknowledge_files: [{files}]\n{more}---\nBody.\n"


DECLARED = {
    ".claude/kload.json": {"inject": True},
    ".claude/agents/reviewer.md": agent("reviewer", f"money.md, {MISSING}, mine.md", "skills: [deploy]\n"),
    ".claude/agents/historian.md": agent("historian", "huge.md, money.md"),
    ".claude/agents/archivist.md": agent("archivist", "vast.md"),
    ".claude/skills/deploy/SKILL.md": agent("deploy", "steps.md, money.md"),
    ".claude/skills/audit/SKILL.md": agent("audit", f"money.md, huge.md, {MISSING}"),
    ".claude/knowledge/money.md": markdown("money"),
    ".claude/knowledge/steps.md": markdown("steps"),
    ".claude/knowledge/huge.md": long_markdown("huge"),
    ".claude/knowledge/vast.md": long_markdown("vast"),
    "~/.claude/knowledge/mine.md": markdown("mine"),
}

RULES = {
    ".claude/kload.json": {"inject": True},
    ".claude/agents/reviewer.md": agent("reviewer", "money.md"),
    ".claude/knowledge/money.md": markdown("money"),
    ".claude/knowledge/core.md": markdown("core", "always: true"),
    ".claude/knowledge/billing.md": markdown("billing", "keywords: [invoice]"),
    ".claude/knowledge/reviews.md": markdown("reviews", "agents: [reviewer]"),
    ".claude/knowledge/db.md": markdown("db", "paths: ['db/**', '!db/seed/**']"),
    ".claude/knowledge/sql.md": markdown("sql", "paths: ['db/**/*.sql', '!db/seed/**']"),
    ".claude/knowledge/web.md": markdown("web", "paths: ['*.{ts,tsx}']"),
    ".claude/knowledge/docs.md": markdown("docs", "paths: [docs/]"),
    ".claude/knowledge/ops.md": markdown("ops", "paths: ['ops/*.sh']"),
    ".claude/knowledge/long.md": long_markdown("long", "paths: ['legacy/**']"),
    "docs/guide.md": "x\n",
}

GUARDED = RULES | {".claude/kload.json": {"inject": True, "guardWrites": True}}

_LISTED_SKILLS = ("base", "react", "vue", "types", "api", "auth", "css", "review")
LISTED = {
    ".opencode/preload-skills.json": {
        "skills": ["base", "oversized"],
        "conditionalSkills": [
            {"skill": "react", "if": {"packageHasDependency": "react"}},
            {"skill": "vue", "if": {"fileExists": "vue.config.js"}},
        ],
        "fileTypeSkills": {".ts,.tsx": ["types"]},
        "pathPatterns": {"src/api/**": ["api"]},
        "agentSkills": {"reviewer": ["review"]},
        "contentTriggers": {"login": ["@web"]},
        "groups": {"web": ["auth", "css"]},
        "maxTokens": 2_000,
    },
    "package.json": {"dependencies": {"react": "19"}},
    ".claude/skills/oversized/SKILL.md": long_markdown("long", "name: oversized\ndescription: d"),
    **{f".claude/skills/{n}/SKILL.md": markdown(n, f"name: {n}\ndescription: d") for n in _LISTED_SKILLS},
}

BRIDGED = {
    ".claude/kload.json": {
        "ruleSources": ["claude", "cursor", "copilot", "agents-md"],
        "exclude": [".cursor/rules/excluded.mdc"],
    },
    "CLAUDE.md": markdown("claude-md"),
    "AGENTS.md": markdown("agents-md"),
    "web/AGENTS.md": markdown("agents-md-web"),
    ".claude/rules/always.md": markdown("claude-always"),
    ".claude/rules/db.md": markdown("claude-db", "paths: ['db/**']"),
    ".claude/rules/ops.md": markdown("claude-ops", "paths: ['ops/**']"),
    ".cursor/rules/always.mdc": markdown("cursor-always", "alwaysApply: true"),
    ".cursor/rules/excluded.mdc": markdown("cursor-excluded", "alwaysApply: true"),
    ".cursor/rules/web.mdc": markdown("cursor-web", "globs: *.ts,*.tsx\nalwaysApply: false"),
    ".cursor/rules/asked.mdc": markdown("cursor-asked", "description: DOC-cursor-index"),
    ".github/copilot-instructions.md": markdown("copilot-md"),
    ".github/instructions/sql.instructions.md": markdown("copilot-sql", "applyTo: '**/*.sql'"),
}

MAP = {
    "knowledge.yaml": """\
kcp_version: "0.1"
project: shop
units:
  - {id: setup, path: README.md, intent: DOC-map-setup, scope: global, audience: [agent]}
  - {id: guide, path: docs/guide.md, intent: DOC-map-guide, scope: module, audience: [agent]}
  - {id: people, path: TEAM.md, intent: DOC-map-people, scope: global, audience: [human]}
""",
    "README.md": "x\n",
    "TEAM.md": "x\n",
    "docs/guide.md": "x\n",
}

NOTES = {
    ".knowledge/refunds.md": "# DOC-refunds\n\nA sailing cancelled for weather is refunded in full.\n",
    ".knowledge/berths.md": "# DOC-berths\n\nThe harbour master assigns berths; see `src/berths.py`.\n",
    ".knowledge/meta/session-state.md": (
        "## HUMAN DIRECTIONS IN FORCE\n\nDOC-session-state\n\n## OPEN ASKS & AWAITED DECISIONS\n\n## HOLDS\n"
    ),
}

MAP_AND_VAULT = MAP | NOTES | {".knowledge/config.json": {"version": 1}}
