~/.local/state/kload/projects/<project key>/fired-claude.json:
  json: {version: 1, root: <project>, session: s1}
  modified: <0.07 s ago>
~/.local/state/kload/projects/<project key>/fired-grok.json:
  json: {version: 1, root: <project>, session: c1}
  modified: <1.21 s ago>
~/.local/state/kload/projects/<project key>/ledger/<today>.jsonl:
  json lines:
  - version: 1
    id: ff17ed6f73ea
    time: <1.40 s ago>
    host: grok
    session: g1
    agent_id: spawn-47278234
    agent: reviewer
    epoch: 0
    event: spawn
    transcript: ''
    documents:
    - name: gone.md
      path: ''
      source: declared
      status: missing
      reason: declared by agent reviewer
      detail: not found in <project>/.claude/knowledge; did you mean money.md?
      sha256: ''
      bytes: 0
      parts: []
      owner: agent reviewer
      origin: <project>/.claude/agents/reviewer.md
      line: 4
  - version: 1
    id: 7047ac53b8c1
    time: <1.40 s ago>
    host: grok
    session: g1
    agent_id: spawn-47278234
    agent: reviewer
    epoch: 0
    event: spawn
    transcript: ''
    documents:
    - name: money.md
      path: <project>/.claude/knowledge/money.md
      source: declared
      status: sent
      reason: declared by agent reviewer
      detail: ''
      sha256: 67407309996df2b781637a029c03c1e0617f92b0de778b23fd18b04037cbe3ce
      bytes: 10
      parts:
      - {head: '# Knowledge ', opening: 2c65e9a714fba4b5, length: 870, sha256: 0abec98a1ed83a72b148a18dd41d701ecaf53061a04fab89a5af78cdfaadea9f, id: 79d435a2}
      owner: agent reviewer
      origin: <project>/.claude/agents/reviewer.md
      line: 4
      channel: task
    - name: reviews.md
      path: <project>/.claude/knowledge/reviews.md
      source: rules
      status: sent
      reason: agent reviewer
      detail: ''
      sha256: 1d7da7644ef870860a0836677ade4cc3fff305e34b9329d4a439f997627f4da6
      bytes: 12
      parts:
      - {head: '# Knowledge ', opening: 2c65e9a714fba4b5, length: 870, sha256: 0abec98a1ed83a72b148a18dd41d701ecaf53061a04fab89a5af78cdfaadea9f, id: 79d435a2}
      origin: <project>/.claude/knowledge/reviews.md
      line: 2
      channel: task
    - name: core.md
      path: <project>/.claude/knowledge/core.md
      source: rules
      status: sent
      reason: always
      detail: ''
      sha256: dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0
      bytes: 9
      parts:
      - {head: '# Knowledge ', opening: 2c65e9a714fba4b5, length: 870, sha256: 0abec98a1ed83a72b148a18dd41d701ecaf53061a04fab89a5af78cdfaadea9f, id: 79d435a2}
      origin: <project>/.claude/knowledge/core.md
      line: 2
      channel: task
  - version: 1
    id: dacbb37fd488
    time: <1.28 s ago>
    host: grok
    session: c1
    agent_id: c1
    agent: reviewer
    epoch: 0
    event: adoption
    transcript: <home>/child/chat_history.jsonl
    documents: []
    of: 7047ac53b8c1
  - version: 1
    id: fa198fac6457
    time: <1.13 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 0
    event: start
    transcript: <home>/transcript.jsonl
    documents:
    - name: core.md
      path: <project>/.claude/knowledge/core.md
      source: rules
      status: sent
      reason: always
      detail: ''
      sha256: dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0
      bytes: 9
      parts:
      - {head: '# Rules load', opening: 5a85941a8ae83cf0, length: 142, sha256: 5a85941a8ae83cf035da8e125433daa02605b28e1ca552d6653ad58f2d3c5e74, id: 992af9e6}
      origin: <project>/.claude/knowledge/core.md
      line: 2
      channel: context
  - version: 1
    id: 0bbfacff4222
    time: <0.76 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 0
    event: prompt
    transcript: <home>/transcript.jsonl
    documents:
    - name: billing.md
      path: <project>/.claude/knowledge/billing.md
      source: rules
      status: sent
      reason: keyword invoice
      detail: ''
      sha256: d7ba56b2e3f13825b07785ec7e83e1ed5ee22be662add06c6929315c43748ac6
      bytes: 12
      parts:
      - {head: '# Rules load', opening: ba026f639af49ee8, length: 148, sha256: ba026f639af49ee8be4aba0eecfb6339e31250e9ee178f5068a9b5fafb54032b, id: 4037c068}
      origin: <project>/.claude/knowledge/billing.md
      line: 2
      channel: context
  - version: 1
    id: 704534e09061
    time: <0.64 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 0
    event: before tool
    transcript: <home>/transcript.jsonl
    documents:
    - name: sql.md
      path: <project>/.claude/knowledge/sql.md
      source: rules
      status: sent
      reason: 'path db/**/*.sql: read of db/001.sql'
      detail: ''
      sha256: f865c8edee88c050ffa867d3de037457e04fcad1a66b3058d7f5d16c3aab03c6
      bytes: 8
      parts:
      - {head: '# Rules load', opening: 1ecdeb5dd7e0017a, length: 237, sha256: 1ecdeb5dd7e0017aaca4df2561442014a7dd8ac8361904faa0e8211e1d9b2ca9, id: 26bc231d}
      origin: <project>/.claude/knowledge/sql.md
      line: 2
      channel: tool context
    - name: db.md
      path: <project>/.claude/knowledge/db.md
      source: rules
      status: sent
      reason: 'path db/**: read of db/001.sql'
      detail: ''
      sha256: d3ca4ea90be92227ca498686cede3e95763077334957f336dd8ccbf51b688015
      bytes: 7
      parts:
      - {head: '# Rules load', opening: 1ecdeb5dd7e0017a, length: 237, sha256: 1ecdeb5dd7e0017aaca4df2561442014a7dd8ac8361904faa0e8211e1d9b2ca9, id: 26bc231d}
      origin: <project>/.claude/knowledge/db.md
      line: 2
      channel: tool context
  - version: 1
    id: fa198fac6457r
    time: <1.13 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 0
    event: receipt
    transcript: <home>/transcript.jsonl
    documents: []
    of: fa198fac6457
    verdicts:
    - [received, '']
  - version: 1
    id: 0bbfacff4222r
    time: <0.76 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 0
    event: receipt
    transcript: <home>/transcript.jsonl
    documents: []
    of: 0bbfacff4222
    verdicts:
    - [received, '']
  - version: 1
    id: 704534e09061r
    time: <0.64 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 0
    event: receipt
    transcript: <home>/transcript.jsonl
    documents: []
    of: 704534e09061
    verdicts:
    - [received, '']
    - [received, '']
  - version: 1
    id: 3b5640aeb61d
    time: <0.31 s ago>
    host: claude
    session: s1
    agent_id: c1
    agent: reviewer
    epoch: 0
    event: start
    transcript: ''
    documents:
    - name: gone.md
      path: ''
      source: declared
      status: missing
      reason: declared by agent reviewer
      detail: not found in <project>/.claude/knowledge; did you mean money.md?
      sha256: ''
      bytes: 0
      parts: []
      owner: agent reviewer
      origin: <project>/.claude/agents/reviewer.md
      line: 4
  - version: 1
    id: 8c460b2c037a
    time: <0.31 s ago>
    host: claude
    session: s1
    agent_id: c1
    agent: reviewer
    epoch: 0
    event: start
    transcript: ''
    documents:
    - name: money.md
      path: <project>/.claude/knowledge/money.md
      source: declared
      status: sent
      reason: declared by agent reviewer
      detail: ''
      sha256: 67407309996df2b781637a029c03c1e0617f92b0de778b23fd18b04037cbe3ce
      bytes: 10
      parts:
      - {head: '# Knowledge ', opening: 2c65e9a714fba4b5, length: 865, sha256: 31c6e0383a777a4e0e754ec4c8ce3cd3a2cd5662269f7fae8c15d1f986542d9e, id: 80467a25}
      owner: agent reviewer
      origin: <project>/.claude/agents/reviewer.md
      line: 4
      channel: context
    - name: reviews.md
      path: <project>/.claude/knowledge/reviews.md
      source: rules
      status: sent
      reason: agent reviewer
      detail: ''
      sha256: 1d7da7644ef870860a0836677ade4cc3fff305e34b9329d4a439f997627f4da6
      bytes: 12
      parts:
      - {head: '# Knowledge ', opening: 2c65e9a714fba4b5, length: 865, sha256: 31c6e0383a777a4e0e754ec4c8ce3cd3a2cd5662269f7fae8c15d1f986542d9e, id: 80467a25}
      origin: <project>/.claude/knowledge/reviews.md
      line: 2
      channel: context
    - name: core.md
      path: <project>/.claude/knowledge/core.md
      source: rules
      status: sent
      reason: always
      detail: ''
      sha256: dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0
      bytes: 9
      parts:
      - {head: '# Knowledge ', opening: 2c65e9a714fba4b5, length: 865, sha256: 31c6e0383a777a4e0e754ec4c8ce3cd3a2cd5662269f7fae8c15d1f986542d9e, id: 80467a25}
      origin: <project>/.claude/knowledge/core.md
      line: 2
      channel: context
  - version: 1
    id: 26c5f31f5677
    time: <0.12 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 0
    event: compaction
    transcript: ''
    documents: []
  - version: 1
    id: 3d005c73f46d
    time: <0.12 s ago>
    host: claude
    session: s1
    agent_id: ''
    agent: ''
    epoch: 1
    event: start
    transcript: ''
    documents:
    - name: sql.md
      path: <project>/.claude/knowledge/sql.md
      source: rules
      status: sent
      reason: 'path db/**/*.sql: read of db/001.sql'
      detail: ''
      sha256: f865c8edee88c050ffa867d3de037457e04fcad1a66b3058d7f5d16c3aab03c6
      bytes: 8
      parts:
      - {head: '# Rules load', opening: 341ab3afaea47e9b, length: 309, sha256: 341ab3afaea47e9b674943a0780487f1cec54ce4a8adf0359a83847c3311a277, id: 6802416a}
      origin: <project>/.claude/knowledge/sql.md
      line: 2
      channel: context
    - name: db.md
      path: <project>/.claude/knowledge/db.md
      source: rules
      status: sent
      reason: 'path db/**: read of db/001.sql'
      detail: ''
      sha256: d3ca4ea90be92227ca498686cede3e95763077334957f336dd8ccbf51b688015
      bytes: 7
      parts:
      - {head: '# Rules load', opening: 341ab3afaea47e9b, length: 309, sha256: 341ab3afaea47e9b674943a0780487f1cec54ce4a8adf0359a83847c3311a277, id: 6802416a}
      origin: <project>/.claude/knowledge/db.md
      line: 2
      channel: context
    - name: billing.md
      path: <project>/.claude/knowledge/billing.md
      source: rules
      status: sent
      reason: keyword invoice
      detail: ''
      sha256: d7ba56b2e3f13825b07785ec7e83e1ed5ee22be662add06c6929315c43748ac6
      bytes: 12
      parts:
      - {head: '# Rules load', opening: 341ab3afaea47e9b, length: 309, sha256: 341ab3afaea47e9b674943a0780487f1cec54ce4a8adf0359a83847c3311a277, id: 6802416a}
      origin: <project>/.claude/knowledge/billing.md
      line: 2
      channel: context
    - name: core.md
      path: <project>/.claude/knowledge/core.md
      source: rules
      status: sent
      reason: always
      detail: ''
      sha256: dba7c8de54c713d1c35ab7262d19bb99a41b0da155a9a4a8ec14f056a4027be0
      bytes: 9
      parts:
      - {head: '# Rules load', opening: 341ab3afaea47e9b, length: 309, sha256: 341ab3afaea47e9b674943a0780487f1cec54ce4a8adf0359a83847c3311a277, id: 6802416a}
      origin: <project>/.claude/knowledge/core.md
      line: 2
      channel: context
