before:
- start: []
- prompt Add the invoice table.: ['BeforeAgent additionalContext = billing, core', 'ledger of main = billing.md sent, core.md sent']
- read db/001.sql: ['AfterTool additionalContext = sql, db', 'ledger of main = sql.md sent, db.md sent']
after:
- prompt One more invoice.: []
- read db/002.sql: []
- edit .claude/knowledge/billing.md: []
- prompt Go on.: [BeforeAgent additionalContext = edited-billing, ledger of main = billing.md sent]
- compact: ['BeforeModel llm_request.messages[].content = sql, db, edited-billing, core', 'ledger of main = sql.md sent, db.md sent, billing.md sent, core.md sent']
- prompt Go on.: ['BeforeModel llm_request.messages[].content = sql, db, edited-billing, core']
files:
  ~/.local/state/kload/sessions/gemini/s1/history.seen:
    json: {version: 1, path: <home>/transcript.jsonl, offset: 114}
  ~/.local/state/kload/sessions/gemini/s1/main.json:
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
        rules|||<project>/.claude/knowledge/billing.md:
        - rules
        - billing.md
        - keyword invoice
        - <project>/.claude/knowledge/billing.md
        - ''
        - <project>/.claude/knowledge/billing.md
        - 2
        - true
        - [1, 1, 0]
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
        - prompt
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
        rules|||<project>/.claude/knowledge/billing.md: {status: sent, identity: <project>/.claude/knowledge/billing.md, source: rules, path: <project>/.claude/knowledge/billing.md, stamp: <stamp of .claude/knowledge/billing.md>,
          bytes: 12, characters: 12}
        rules|||<project>/.claude/knowledge/core.md: {status: sent, identity: <project>/.claude/knowledge/core.md, source: rules, path: <project>/.claude/knowledge/core.md, stamp: <stamp of .claude/knowledge/core.md>,
          bytes: 9, characters: 9}
        rules|||<project>/.claude/knowledge/sql.md: {status: sent, identity: <project>/.claude/knowledge/sql.md, source: rules, path: <project>/.claude/knowledge/sql.md, stamp: <stamp of .claude/knowledge/sql.md>,
          bytes: 8, characters: 8}
        rules|||<project>/.claude/knowledge/db.md: {status: sent, identity: <project>/.claude/knowledge/db.md, source: rules, path: <project>/.claude/knowledge/db.md, stamp: <stamp of .claude/knowledge/db.md>,
          bytes: 7, characters: 7}
      has:
        <project>/.claude/knowledge/billing.md:
          name: billing.md
          source: rules
          path: <project>/.claude/knowledge/billing.md
          sha256: d7ba56b2e3f13825b07785ec7e83e1ed5ee22be662add06c6929315c43748ac6
          file_sha256: 679bb8389b8a271d093c5a77050fcc253b8cc986004adcedd558a490599d6c1c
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
          lost_on: [pruned]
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
          lost_on: [pruned]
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
        450293cb04263bbe: [<0.50 s ago>, '']
        92cc63c02cc03fd9: [<0.44 s ago>, '']
        4839451fae8a53a0: [<0.23 s ago>, '']
        07fd824a48725faf: [<0.11 s ago>, '']
      outbox: []
      printer: 0
  ~/.local/state/kload/sessions/gemini/s1/main.unproven: {text: ''}
  ~/transcript.jsonl:
    text: |
      {"id":"m0","sessionId":"s1"}
      {"id":"m29","type":"gemini","toolCalls":[{"name":"read_file","status":"scheduled"}]}
