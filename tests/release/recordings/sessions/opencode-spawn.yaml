before:
- start: []
- prompt Hello.: [standing = core, ledger of main = core.md sent]
- launch reviewer Check the invoice.: [standing = core]
after:
- as reviewer start_child Go.: [prompt append = billing, 'standing = money, reviews, core', 'ledger of reviewer = money.md sent, reviews.md sent, core.md sent, billing.md sent']
files:
  ~/.local/state/kload/sessions/opencode/s1/main.json:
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
      standing: |
        # Rules loaded by kload

        These apply to your current work. Follow them; there is no need to open their files.

        ## Knowledge: core.md

        <!-- KLOAD BEGIN core.md sha256=dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0 bytes=9 -->
        DOC-core
        <!-- KLOAD END core.md sha256=dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0 -->
      mentions: {}
      announced: {}
      unconfirmed: {}
      guard: {}
      firings:
        b5eb8d9eda0f2521: [<0.18 s ago>, '']
        4b8a76146eb33774: [<0.03 s ago>, '']
      outbox: []
      printer: 0
  ~/.local/state/kload/sessions/opencode/s1/main.unproven: {text: ''}
  ~/.local/state/kload/sessions/opencode/s1/tickets/reviewer.1798539664428528871-4965-turn.json:
    json after a checksum:
      known: false
      epoch: 0
      agent: ''
      wanted:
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
        - spawn
        - ''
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
        - <0.03 s ago>
        - []
        rules:
        - <0.03 s ago>
        - []
      unconfirmed: {}
      guard: {}
      firings: {}
      outbox: []
      printer: 0
