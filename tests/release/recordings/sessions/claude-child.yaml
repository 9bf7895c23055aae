before:
- start: [SessionStart additionalContext = core, ledger of main = core.md sent]
- prompt Hello.: []
- spawn reviewer Review.: ['SubagentStart additionalContext = money, reviews, core', 'ledger of reviewer = money.md sent, reviews.md sent, core.md sent']
- as reviewer read db/001.sql: ['PreToolUse additionalContext = sql, db', 'ledger of reviewer = sql.md sent, db.md sent']
after:
- as reviewer read db/002.sql: []
- as reviewer read web/app.ts: [PreToolUse additionalContext = web, ledger of reviewer = web.md sent]
- read db/002.sql: ['PreToolUse additionalContext = sql, db', 'ledger of main = sql.md sent, db.md sent']
files:
  ~/.local/state/kload/sessions/claude/s1/agent-c1.json:
    json after a checksum:
      known: true
      epoch: 0
      agent: reviewer
      wanted:
        declared|agent reviewer||money.md:
        - declared
        - money.md
        - declared by agent reviewer
        - ''
        - ''
        - <project>/.claude/agents/reviewer.md
        - 4
        - true
        - []
        - agent reviewer
        - []
        - ''
        - false
        - false
        - false
        - true
        - false
        - []
        - false
        - start
        - ''
        rules|||<project>/.claude/knowledge/core.md:
        - rules
        - core.md
        - always
        - <project>/.claude/knowledge/core.md
        - ''
        - <project>/.claude/knowledge/core.md
        - 2
        - true
        - [1, 3, 0]
        - ''
        - [body]
        - ''
        - false
        - false
        - false
        - true
        - false
        - []
        - false
        - start
        - ''
        rules|||<project>/.claude/knowledge/reviews.md:
        - rules
        - reviews.md
        - agent reviewer
        - <project>/.claude/knowledge/reviews.md
        - ''
        - <project>/.claude/knowledge/reviews.md
        - 2
        - true
        - [1, 2, 0]
        - ''
        - [body]
        - ''
        - false
        - false
        - false
        - true
        - false
        - []
        - false
        - start
        - ''
        rules|||<project>/.claude/knowledge/db.md:
        - rules
        - db.md
        - 'path db/**: read of db/001.sql'
        - <project>/.claude/knowledge/db.md
        - ''
        - <project>/.claude/knowledge/db.md
        - 2
        - true
        - [1, 0, -2]
        - ''
        - [body]
        - 'Applies to: db/**, !db/seed/**'
        - false
        - false
        - false
        - true
        - false
        - []
        - false
        - before tool
        - ''
        rules|||<project>/.claude/knowledge/sql.md:
        - rules
        - sql.md
        - 'path db/**/*.sql: read of db/001.sql'
        - <project>/.claude/knowledge/sql.md
        - ''
        - <project>/.claude/knowledge/sql.md
        - 2
        - true
        - [1, 0, -5]
        - ''
        - [body]
        - 'Applies to: db/**/*.sql, !db/seed/**'
        - false
        - false
        - false
        - true
        - false
        - []
        - false
        - before tool
        - ''
      settled:
        declared|agent reviewer||money.md: {status: sent, identity: <project>/.claude/knowledge/money.md, source: declared, path: <project>/.claude/knowledge/money.md, stamp: <stamp of .claude/knowledge/money.md>,
          bytes: 10, characters: 10}
        rules|||<project>/.claude/knowledge/reviews.md: {status: sent, identity: <project>/.claude/knowledge/reviews.md, source: rules, path: <project>/.claude/knowledge/reviews.md, stamp: <stamp of .claude/knowledge/reviews.md>,
          bytes: 12, characters: 12}
        rules|||<project>/.claude/knowledge/core.md: {status: sent, identity: <project>/.claude/knowledge/core.md, source: rules, path: <project>/.claude/knowledge/core.md, stamp: <stamp of .claude/knowledge/core.md>,
          bytes: 9, characters: 9}
        rules|||<project>/.claude/knowledge/sql.md: {status: sent, identity: <project>/.claude/knowledge/sql.md, source: rules, path: <project>/.claude/knowledge/sql.md, stamp: <stamp of .claude/knowledge/sql.md>,
          bytes: 8, characters: 8}
        rules|||<project>/.claude/knowledge/db.md: {status: sent, identity: <project>/.claude/knowledge/db.md, source: rules, path: <project>/.claude/knowledge/db.md, stamp: <stamp of .claude/knowledge/db.md>,
          bytes: 7, characters: 7}
      has:
        <project>/.claude/knowledge/money.md:
          name: money.md
          source: declared
          path: <project>/.claude/knowledge/money.md
          sha256: 67407309996df2b781637a029c03c1e0617f92b0de778b23fd18b04037cbe3ce
          file_sha256: 67407309996df2b781637a029c03c1e0617f92b0de778b23fd18b04037cbe3ce
          whole: true
          bytes: 10
          native: false
          lost_on: []
          kept: false
        <project>/.claude/knowledge/reviews.md:
          name: reviews.md
          source: rules
          path: <project>/.claude/knowledge/reviews.md
          sha256: 1d7da7644ef870860a0836677ade4cc3fff305e34b9329d4a439f997627f4da6
          file_sha256: 15ffce979658e5f908845da488b2fd03c278f625ad7c9193e97b27b99bb3a5f3
          whole: true
          bytes: 12
          native: false
          lost_on: []
          kept: false
        <project>/.claude/knowledge/core.md:
          name: core.md
          source: rules
          path: <project>/.claude/knowledge/core.md
          sha256: dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0
          file_sha256: 93d232c320008bdcb22e19f84102e954fe58cb34b4605d612d4c1a4ce6dd41e8
          whole: true
          bytes: 9
          native: false
          lost_on: []
          kept: false
        <project>/.claude/knowledge/sql.md:
          name: sql.md
          source: rules
          path: <project>/.claude/knowledge/sql.md
          sha256: f865c8edee88c050ffa867d3de037457e04fcad1a66b3058d7f5d16c3aab03c6
          file_sha256: 9d75ad4152d12dcafc2f5ac45918b969c75d91de8e95558e450022eca661ed8d
          whole: true
          bytes: 8
          native: false
          lost_on: []
          kept: false
        <project>/.claude/knowledge/db.md:
          name: db.md
          source: rules
          path: <project>/.claude/knowledge/db.md
          sha256: d3ca4ea90be92227ca498686cede3e95763077334957f336dd8ccbf51b688015
          file_sha256: 1797e755175182b2c11be2e4a06e64f8271e97e09d4de18c47537f382132a122
          whole: true
          bytes: 7
          native: false
          lost_on: []
          kept: false
      covered: []
      fallback: []
      resent: []
      standing: ''
      mentions: {}
      announced:
        agent reviewer:
        - <0.26 s ago>
        - []
        rules:
        - <0.26 s ago>
        - []
      unconfirmed: {}
      guard: {}
      firings:
        7748453ffe652c6a: [<0.14 s ago>, '0']
        79e0376f4fec4851: [<0.02 s ago>, '0']
      outbox: []
      printer: 0
  ~/.local/state/kload/sessions/claude/s1/agent-c1.unproven: &id001 {text: ''}
  ~/.local/state/kload/sessions/claude/s1/main.json:
    json after a checksum:
      known: true
      epoch: 0
      agent: ''
      wanted:
        rules|||<project>/.claude/knowledge/core.md:
        - rules
        - core.md
        - always
        - <project>/.claude/knowledge/core.md
        - ''
        - <project>/.claude/knowledge/core.md
        - 2
        - true
        - [1, 3, 0]
        - ''
        - [body]
        - ''
        - false
        - false
        - false
        - true
        - false
        - []
        - false
        - start
        - ''
      settled:
        rules|||<project>/.claude/knowledge/core.md: {status: sent, identity: <project>/.claude/knowledge/core.md, source: rules, path: <project>/.claude/knowledge/core.md, stamp: <stamp of .claude/knowledge/core.md>,
          bytes: 9, characters: 9}
      has:
        <project>/.claude/knowledge/core.md:
          name: core.md
          source: rules
          path: <project>/.claude/knowledge/core.md
          sha256: dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0
          file_sha256: 93d232c320008bdcb22e19f84102e954fe58cb34b4605d612d4c1a4ce6dd41e8
          whole: true
          bytes: 9
          native: false
          lost_on: []
          kept: false
      covered: []
      fallback: []
      resent: []
      standing: ''
      mentions: {}
      announced: {}
      unconfirmed: {}
      guard: {}
      firings:
        ef6a65d73d272523: [<0.59 s ago>, '0', '1']
        8f5adc1b3be13a90: [<0.25 s ago>, '0']
      outbox: []
      printer: 0
  ~/.local/state/kload/sessions/claude/s1/main.unproven: *id001
  ~/.local/state/kload/sessions/claude/s1/prompt.calm: *id001
  ~/.local/state/kload/sessions/claude/s1/spawn.calm: *id001
  ~/.local/state/kload/sessions/claude/s1/spawn.silent.veto: *id001
  ~/.local/state/kload/sessions/claude/s1/tickets/reviewer.1798539665832908625-5153-turn-taken.json:
    json after a checksum:
      known: false
      epoch: 0
      agent: ''
      wanted: {}
      settled: {}
      has: {}
      covered: []
      fallback:
      - - declared
        - money.md
        - declared by agent reviewer
        - <project>/.claude/knowledge/money.md
        - ''
        - <project>/.claude/agents/reviewer.md
        - 4
        - false
        - []
        - agent reviewer
        - []
        - ''
        - false
        - false
        - false
        - true
        - false
        - []
        - false
        - spawn
        - ''
      resent: []
      standing: ''
      mentions: {}
      announced:
        agent reviewer:
        - <0.26 s ago>
        - []
        rules:
        - <0.26 s ago>
        - []
      unconfirmed: {}
      guard: {}
      firings: {}
      outbox: []
      printer: 0
