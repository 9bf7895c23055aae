AGENTS.md:
  text: |
    # Mine

    My own words.

    <!-- KLOAD:BEGIN project-context format=1 -->
    ## Project knowledge

    Read each file below when its condition holds, unless its text is already in your context. Paths start at the project's root. If you cannot read one, name it and stop the work that depends on it.

    - `.claude/knowledge/core.md`: always
    - `.claude/knowledge/billing.md`: when the task mentions `invoice`
    - `.claude/knowledge/db.md`: before touching `db/**`, `!db/seed/**`
    - `.claude/knowledge/docs.md`: before touching `docs/`
    - `.claude/knowledge/long.md`: before touching `legacy/**`
    - `.claude/knowledge/money.md`: as agent `reviewer`
    - `.claude/knowledge/ops.md`: before touching `ops/*.sh`
    - `.claude/knowledge/reviews.md`: as agent `reviewer`
    - `.claude/knowledge/sql.md`: before touching `db/**/*.sql`, `!db/seed/**`
    - `.claude/knowledge/web.md`: before touching `*.{ts,tsx}`
    - `.claude/knowledge/`: the other files here say in their frontmatter when they apply
    <!-- KLOAD:END project-context -->
