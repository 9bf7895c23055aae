"""Every code that `kload check` reports, with its severity and cure. Codes are never renamed."""

ERROR = "error"
WARNING = "warning"

CODES: dict[str, tuple[str, str]] = {
    # Declarations and names
    "unresolved": (ERROR, "Correct the name, or add the file."),
    "home-only": (ERROR, "Move the file into the project, so that your team and CI have it too."),
    "unknown-skill": (ERROR, "Correct the name, or add the skill."),
    "unknown-group": (ERROR, "Correct the name, or add it to `groups`."),
    "group-cycle": (ERROR, "Take one of the groups out of the other."),
    "declaration": (ERROR, "List plain file names under `knowledge_files`."),
    "refused": (WARNING, "Move the file into the project, or have each user run `kload trust`."),
    "unreadable": (ERROR, "Save it as UTF-8 text, or repair the link."),
    "limit": (WARNING, "Split it, or move what agents do not need."),
    "duplicate-name": (ERROR, "Give each its own `name:`."),
    "shadowed": (WARNING, "Rename one, or delete the one that is not used."),
    "unused-knowledge": (
        WARNING,
        "Name it in `knowledge_files`, give it `paths`, `keywords`, `agents` or `always`, or delete it.",
    ),
    "sync-drift": (ERROR, "Edit the original, run `kload sync` and commit the result."),
    # Frontmatter and configuration
    "frontmatter": (WARNING, "Put the value in quotes, or repair the YAML as the message says."),
    "host-drops": (WARNING, "Change the file as the message says."),
    "stale-block": (WARNING, "Delete the instruction: kload delivers these files."),
    "rule-key": (WARNING, "Correct the key."),
    "rule-value": (ERROR, "Give the key a value of the kind that the message names."),
    "invalid": (ERROR, "Repair this file of the vault."),
    "config-syntax": (ERROR, "Repair the JSON."),
    "config-key": (ERROR, "Correct or delete the key."),
    "config-value": (ERROR, "Give the key a value of the kind that the message names."),
    # Globs, links and the checkout
    "glob-matches-nothing": (WARNING, "Correct the glob, or delete the rule."),
    "glob-matches-all": (WARNING, "Narrow the glob, or mark the rule as always on."),
    "broken-link": (WARNING, "Correct the link, or add the file."),
    "broken-path": (WARNING, "Correct the path, or delete the mention."),
    "manifest": (ERROR, "Repair the manifest; `kload map show` prints what the map makes of it."),
    "manifest-warning": (WARNING, "Change the manifest as the message says."),
    "empty-submodule": (ERROR, "Run `git submodule update --init`; in CI, check out with submodules."),
    "symlink-as-text": (ERROR, "Run `git config core.symlinks true` and check the file out again."),
    # What a host cuts or hides
    "over-capacity": (
        WARNING,
        "Split or shorten the files, or raise `maxContextBytes` where that is the limit.",
    ),
    "skill-cut": (WARNING, "Move detail into files beside SKILL.md, and link to them."),
    "agents-md-cut": (
        ERROR,
        "Move detail into rules with `paths`, or raise `project_doc_max_bytes` in .codex/config.toml.",
    ),
    "skill-listing": (
        WARNING,
        "Shorten the descriptions, or load skills by `contentTriggers`, which needs no listing.",
    ),
    "hidden-instructions": (
        WARNING,
        "Keep one file, and make the other a symlink to it or the one line `@AGENTS.md`.",
    ),
    # Authoring ceilings
    "always-on-size": (WARNING, "Move what is not always needed into rules with `paths` or `keywords`."),
    "skill-size": (WARNING, "Move detail into files beside SKILL.md, and link to them."),
    "block-size": (WARNING, "Keep only locators between the markers."),
    # Text that should not reach a model
    "secret": (ERROR, "Remove and rotate it; if it is none, put `kload:allow-secret` on its line."),
    "hidden-text": (ERROR, "Delete the characters, and find out who put them there."),
    "invisible-character": (WARNING, "Delete the characters."),
}
