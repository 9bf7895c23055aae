.claude/skills/knowledge-scan/SKILL.md:
  text: |
    ---
    name: knowledge-scan
    description: List the vault's notes and find stale ones. Use to see what is known.
    ---

    # See what the vault holds

    ```sh
    kload vault scan
    ```

    Use the list as a table of contents, and open only what the task needs. With a term, it lists the notes that contain it:

    ```sh
    kload vault scan backup
    ```

    To find notes that cite a path which is gone or has changed since (it exits 1 if there are any):

    ```sh
    kload vault scan --stale
    ```

    A stale note is a suspect and may still be right. Compare it with the code, read its journal entries, and then correct it,
    delete it or leave it. If you were only asked for an overview, report stale notes and change none.

    <!-- kload skill 1 3f715624860b: `kload vault init` updates this file until you edit it -->
.knowledge/.gitignore:
  text: |
    # One person's or one machine's, or derived: not for git.
    meta/session-state.md
    meta/precompact/
    journal.db*
    vectors.db*
    .journal-last-dump
    .last-checkpoint.log
    .kload-*.tmp
    .env*
    experiments/.calibration-answers.json
.knowledge/berths.md:
  text: |
    # DOC-berths

    The harbour master assigns berths; see `src/berths.py`.
.knowledge/config.json:
  text: |
    {
      "version": 1,
      "extra_dirs": []
    }
.knowledge/journal/20261229-102438-mj76r52m.json:
  text: |
    {
      "version": 1,
      "id": "mj76r52m",
      "timestamp": "2026-12-29T10:24:38.374985+00:00",
      "category": "correction",
      "summary": "Round up",
      "context": "By law.",
      "source": "me",
      "tags": [],
      "refs": [
        "yzxyvzqg",
        "refunds.md"
      ]
    }
.knowledge/journal/20261229-102438-yzxyvzqg.json:
  text: |
    {
      "version": 1,
      "id": "yzxyvzqg",
      "timestamp": "2026-12-29T10:24:38.249197+00:00",
      "category": "decision",
      "summary": "Round once",
      "context": "Per leg overcharged.",
      "source": "",
      "tags": [
        "money"
      ],
      "refs": []
    }
.knowledge/meta/index/20261229-102438-527-c2114ead.json:
  text: |
    {
      "version": 1,
      "path": "refunds.md",
      "content_hash": "216ba05ee4c2cbed",
      "summary": "When tickets are refunded",
      "keywords": [
        "storm"
      ],
      "related": [
        ".knowledge/berths.md"
      ],
      "replaces": []
    }
.knowledge/meta/misses/20261229-102438-663-ae539f35.json:
  text: |
    {
      "version": 1,
      "timestamp": "2026-12-29T10:24:38Z",
      "query": "reimbursement",
      "expected_path": ".knowledge/refunds.md",
      "reason": "the note says refund"
    }
.knowledge/meta/session-state.md:
  text: |
    ## HUMAN DIRECTIONS IN FORCE

    DOC-session-state

    ## OPEN ASKS & AWAITED DECISIONS

    ## HOLDS

    ## Pending Lessons
    - 2026-12-29 10:24 — [kind: project] Ask the harbour first.
.knowledge/refunds.md:
  text: |
    # DOC-refunds

    A sailing cancelled for weather is refunded in full.
~/.local/state/kload/projects/<project key>/trust.json:
  json:
    version: 1
    root: <project>
    grants: [read git's history of the files that notes cite, rewrite Claude Code's auto-memory index from the vault, commit the vault automatically]
