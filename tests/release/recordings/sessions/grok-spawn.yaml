before:
- start: []
- prompt Hello.: [PreToolUse additionalContext = core, ledger of main = core.md sent]
- launch reviewer Check the invoice.: ['PreToolUse updatedInput.prompt = money, billing, reviews, core', 'ledger of reviewer = money.md sent, billing.md sent, reviews.md sent, core.md sent']
after:
- as reviewer start_child Go.: []
files:
  ~/.local/state/kload/sessions/grok/<project key>/tickets/reviewer.1798539665095128325-5031.json:
    json after a checksum:
      known: false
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
      settled:
        declared|agent reviewer||money.md: {status: sent, identity: <project>/.claude/knowledge/money.md, source: declared, path: <project>/.claude/knowledge/money.md, stamp: <stamp of .claude/knowledge/money.md>,
          bytes: 10, characters: 10}
        rules|||<project>/.claude/knowledge/billing.md: {status: sent, identity: <project>/.claude/knowledge/billing.md, source: rules, path: <project>/.claude/knowledge/billing.md, stamp: <stamp of .claude/knowledge/billing.md>,
          bytes: 12, characters: 12}
        rules|||<project>/.claude/knowledge/reviews.md: {status: sent, identity: <project>/.claude/knowledge/reviews.md, source: rules, path: <project>/.claude/knowledge/reviews.md, stamp: <stamp of .claude/knowledge/reviews.md>,
          bytes: 12, characters: 12}
        rules|||<project>/.claude/knowledge/core.md: {status: sent, identity: <project>/.claude/knowledge/core.md, source: rules, path: <project>/.claude/knowledge/core.md, stamp: <stamp of .claude/knowledge/core.md>,
          bytes: 9, characters: 9}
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
          kept: true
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
          kept: true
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
          kept: true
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
          kept: true
      covered: []
      fallback: []
      resent: []
      standing: ''
      mentions: {}
      announced:
        agent reviewer:
        - <0.02 s ago>
        - []
        rules:
        - <0.02 s ago>
        - []
      unconfirmed:
        proof: {head: '# Knowledge ', opening: 2c65e9a714fba4b5, length: 632, sha256: c4c47bfb185d117e50709a32f6b351f4526c9ffba6f1fe3e2651503e53d25c18, id: d37ebd48}
        record: 8f2e2c4593ec
        identities: [<project>/.claude/knowledge/money.md, <project>/.claude/knowledge/billing.md, <project>/.claude/knowledge/reviews.md, <project>/.claude/knowledge/core.md]
      guard: {}
      firings: {}
      outbox: []
      printer: 0
  ~/.local/state/kload/sessions/grok/s1/main.json:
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
        683aa48650d532a5: [<0.27 s ago>, '0']
        4f8578634d743b11: [<0.11 s ago>, '0']
        db8ebade4c1f51a7: [<0.02 s ago>, '0']
      outbox: []
      printer: 0
  ~/.local/state/kload/sessions/grok/s1/main.unproven: &id001 {text: ''}
  ~/.local/state/kload/sessions/grok/s1/prompt.calm: *id001
  ~/.local/state/kload/sessions/grok/s1/spawn.calm: *id001
  ~/.local/state/kload/sessions/grok/s1/spawn.silent.veto: *id001
  ~/child/chat_history.jsonl:
    text: |
      {"type":"user","prompt_index":0,"content":[{"type":"text","text":"# Knowledge loaded for `reviewer`\n\nThis agent declares the files below, and kload has put each one here in full.\n\n- Work from this text. Opening the files again would only repeat it.\n- Where it disagrees with your memory, or with an older instruction to load it yourself, it wins.\n- Begin your reply with this receipt: `KNOWLEDGE: money.md`\n\nAttached: money.md (1 lines)\n\n## Knowledge: money.md\n\nDOC-money\n\n# Rules loaded by kload\n\nThese apply to your current work. Follow them; there is no need to open their files.\n\n## Knowledge: billing.md\n\nDOC-billing\n\n## Knowledge: reviews.md\n\nDOC-reviews\n\n## Knowledge: core.md\n\nDOC-core\n\n---\n\n<!-- kload: the task follows -->\nCheck the invoice."}]}
