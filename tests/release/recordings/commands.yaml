kload:
  options: {--version: flag, -h: flag, --help: flag}
  arguments: [COMMAND, '[ARGS]...']
kload init:
  options: {-y: flag, --yes: flag, --block: flag, --json: flag, -h: flag, --help: flag}
  arguments: []
kload why:
  options:
    --host: [claude, opencode, codex, copilot, gemini, grok]
    --agent: value
    --skill: value
    --path: value
    --prompt: value
    --show: flag
    --expect: value
    --json: flag
    -h: flag
    --help: flag
  arguments: ['[NAME]']
kload log:
  options: {--session: value, --json: flag, -h: flag, --help: flag}
  arguments: []
kload check:
  options: {--strict: flag, --ignore: value, --github: flag, --json: flag, --schema: flag, -h: flag, --help: flag}
  arguments: ['[PATH]...']
kload doctor:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: []
kload off:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: ['[NAME|SOURCE]']
kload on:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: ['[NAME|SOURCE]']
kload demo:
  options: {--keep: value, --json: flag, -h: flag, --help: flag}
  arguments: []
kload verify:
  options: {--agent: value, --skill: value, --recorded: flag, --timeout: value, --json: flag, -h: flag, --help: flag}
  arguments: ['[HOST]...']
kload report:
  options: {-o: value, --output: value, --json: flag, -h: flag, --help: flag}
  arguments: []
kload install:
  options: {--project: flag, --inject: flag, --mcp: flag, --dry-run: flag, --json: flag, -h: flag, --help: flag}
  arguments: ['[HOST]...']
kload uninstall:
  options: {--project: flag, --all: flag, --dry-run: flag, --json: flag, -h: flag, --help: flag}
  arguments: ['[HOST]...']
kload sync:
  options: {--check: flag, --json: flag, -h: flag, --help: flag}
  arguments: []
kload trust:
  options: {--revoke: flag, --dry-run: flag, --json: flag, -h: flag, --help: flag}
  arguments: []
kload map:
  options: {-h: flag, --help: flag}
  arguments: [COMMAND, '[ARGS]...']
kload map check:
  options: {--strict: flag, --json: flag, -h: flag, --help: flag}
  arguments: ['[FILE]']
kload map show:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: []
kload vault:
  options: {--vault: value, -h: flag, --help: flag}
  arguments: [COMMAND, '[ARGS]...']
kload vault init:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: ['[NAME]']
kload vault scan:
  options: {--stale: flag, --json: flag, -h: flag, --help: flag}
  arguments: ['[TERM]']
kload vault search:
  options: {--limit: value, --deep: flag, --expand: value, --no-journal: flag, --json: flag, --help: flag}
  arguments: [QUERY...]
kload vault associate:
  options: {--limit: value, --json: flag, --help: flag}
  arguments: [TEXT...]
kload vault index:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: ['[COMMAND]', '[ARGS]...']
kload vault index set:
  options: {--summary: value, --keywords: value, --related: value, --json: flag, -h: flag, --help: flag}
  arguments: [PATH]
kload vault index show:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: [PATH]
kload vault index stats:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: []
kload vault miss:
  options: {--reason: value, --json: flag, --help: flag}
  arguments: ['[QUERY]', '[PATH]']
kload vault vectorize:
  options: {--stats: flag, --json: flag, -h: flag, --help: flag}
  arguments: ['[PATHS]...']
kload vault boot:
  options: {--full: flag, --json: flag, -h: flag, --help: flag}
  arguments: []
kload vault state:
  options: {-h: flag, --help: flag}
  arguments: [COMMAND, '[ARGS]...']
kload vault state check:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: []
kload vault state clear-lessons:
  options: {-h: flag, --help: flag}
  arguments: []
kload vault state lesson:
  options: {--help: flag}
  arguments: ['{feedback|project|reference}', TEXT]
kload vault checkpoint:
  options: {-m: value, --message: value, --no-push: flag, --strict: flag, --json: flag, -h: flag, --help: flag}
  arguments: []
kload vault vitals:
  options: {--context: value, --messages: value, --json: flag, -h: flag, --help: flag}
  arguments: []
kload vault grade:
  options: {--remarks: value, --json: flag, -h: flag, --help: flag}
  arguments: ['{calibration|handoff}', '{pass|partial|fail}...']
kload vault recycle:
  options: {-h: flag, --help: flag}
  arguments: []
kload journal:
  options: {--vault: value, -h: flag, --help: flag}
  arguments: [COMMAND, '[ARGS]...']
kload journal add:
  options: {--source: value, --tags: value, --refs: value, --json: flag, --help: flag}
  arguments: [CATEGORY, SUMMARY, CONTEXT]
kload journal export:
  options: {-o: value, --output: value, -h: flag, --help: flag}
  arguments: []
kload journal list:
  options: {--category: value, --tag: value, --ref: value, -n: value, --limit: value, --json: flag, -h: flag, --help: flag}
  arguments: []
kload journal search:
  options: {-n: value, --limit: value, --json: flag, --help: flag}
  arguments: [WORDS...]
kload journal show:
  options: {--json: flag, -h: flag, --help: flag}
  arguments: [IDS...]
kload mcp:
  options: {-h: flag, --help: flag}
  arguments: []
