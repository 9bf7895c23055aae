init:
  exit code: 0
  keys:
    applied: boolean
    changes[].path: string
    changes[].action: string
    notes: list
    errors: list
    hosts[]: string
    found[]: string
    rules[].name: string
    rules[].source: string
    rules[].tokens: number
    rules[].matches: number
    rules[].always: boolean
    rules[].excluded: boolean
    settings.inject: boolean
    settings.ruleSources[]: string
    settings.maxTokens: number
    commit[]: string
    next: list
install claude codex --project --dry-run:
  exit code: 0
  keys:
    applied: boolean
    changes[].path: string
    changes[].action: string
    notes[]: string
    errors: list
    next: list
install claude codex --project:
  exit code: 0
  keys:
    applied: boolean
    changes[].path: string
    changes[].action: string
    notes[]: string
    errors: list
    next[]: string
sync --check:
  exit code: 0
  keys:
    applied: boolean
    changes: list
    notes[]: string
    errors: list
doctor:
  exit code: 0
  keys:
    hosts[].host: string
    hosts[].installed: boolean
    hosts[].configured: boolean
    hosts[].scopes[]: string
    hosts[].trusted: boolean null
    hosts[].command_runs: boolean null
    hosts[].last_fired: null string
    hosts[].last_fired_anywhere: null string
    hosts[].scopes: list
    findings[].host: string
    findings[].severity: string
    findings[].message: string
    findings[].cure: string
    errors: list
trust:
  exit code: 0
  keys:
    project: string
    trusted: boolean
    allows[]: string
why:
  exit code: 0
  keys:
    host: string
    'off': boolean
    documents[].name: string
    documents[].path: null string
    documents[].status: string
    documents[].reason: string
    documents[].sha256: string
    documents[].source: string
    documents[].bytes: number
    documents[].file: string
    documents[].line: number
    misses[].name: string
    misses[].path: string
    misses[].outcome: string
    misses[].reason: string
    problems[].file: string
    problems[].line: number
    problems[].code: string
    problems[].message: string
why --agent reviewer --path db/001.sql --prompt invoices --show --expect sql.md:
  exit code: 0
  keys:
    host: string
    'off': boolean
    documents[].name: string
    documents[].path: null string
    documents[].status: string
    documents[].reason: string
    documents[].sha256: null string
    documents[].source: string
    documents[].bytes: number
    documents[].file: null string
    documents[].line: null number
    misses[].name: string
    misses[].path: string
    misses[].outcome: string
    misses[].reason: string
    problems[].file: string
    problems[].line: number
    problems[].code: string
    problems[].message: string
    text: string
why --skill knowledge-scan --host codex:
  exit code: 0
  keys:
    host: string
    'off': boolean
    documents: list
    misses[].name: string
    misses[].path: string
    misses[].outcome: string
    misses[].reason: string
    problems: list
why sql.md:
  exit code: 0
  keys:
    fired: boolean
    host: string
    session: string
    verdict: string
    documents[].time: string
    documents[].event: string
    documents[].name: string
    documents[].path: string
    documents[].source: string
    documents[].status: string
    documents[].reason: string
    documents[].detail: 'null'
    documents[].sha256: string
    documents[].bytes: number
    documents[].channel: string
    documents[].timing: 'null'
log:
  exit code: 0
  keys:
    contexts[].host: string
    contexts[].session: string
    contexts[].agent_id: null string
    contexts[].agent: null string
    contexts[].documents[].time: string
    contexts[].documents[].event: string
    contexts[].documents[].name: string
    contexts[].documents[].path: null string
    contexts[].documents[].source: string
    contexts[].documents[].status: string
    contexts[].documents[].reason: string
    contexts[].documents[].detail: null string
    contexts[].documents[].sha256: null string
    contexts[].documents[].bytes: number
    contexts[].documents[].channel: null string
    contexts[].documents[].timing: 'null'
    contexts[].compactions: list
    contexts[].compactions[]: string
check:
  exit code: 1
  keys:
    findings[].file: string
    findings[].line: number
    findings[].code: string
    findings[].severity: string
    findings[].message: string
    findings[].cure: string
    files: number
    ignored: number
check --schema:
  exit code: 0
  keys:
    knowledgeDirs: 'null'
    agentDirs: 'null'
    skillDirs: 'null'
    autoDiscover: 'null'
    discoverDepth: 'null'
    warnStale: 'null'
    trigger: 'null'
    inject: 'null'
    announceOnPrompt: 'null'
    injectVia: 'null'
    showTokens: 'null'
    color: 'null'
    maxFileBytes: 'null'
    maxContextBytes: 'null'
    strictUtf8: 'null'
    agentDefaults: 'null'
    agentOverrides: 'null'
    debug: 'null'
    ruleSources: 'null'
    exclude: 'null'
    guardWrites: 'null'
    skills: 'null'
    fileTypeSkills: 'null'
    agentSkills: 'null'
    pathPatterns: 'null'
    contentTriggers: 'null'
    triggerIgnoreTags: 'null'
    groups: 'null'
    conditionalSkills: 'null'
    skillSettings: 'null'
    injectionMethod: 'null'
    maxTokens: 'null'
    useSummaries: 'null'
    useMinification: 'null'
    showToasts: 'null'
    enableTools: 'null'
    analytics: 'null'
    persistAfterCompaction: 'null'
    associations: 'null'
    autoCheckpoint: 'null'
    pushCheckpoints: 'null'
    check: 'null'
off core.md:
  exit code: 0
  keys:
    'off': boolean
    muted[]: string
off map:
  exit code: 0
  keys:
    'off': boolean
    muted[]: string
report:
  exit code: 0
  keys:
    file: string
    bytes: number
on map:
  exit code: 0
  keys:
    'off': boolean
    muted[]: string
map show:
  exit code: 0
  keys:
    manifest: string
    text: string
    tokens: number
    units[].id: string
    units[].path: string
    units[].intent: string
    units[].eager: boolean
    units[].listed: boolean
    units[].reason: string
map check:
  exit code: 1
  keys:
    valid: boolean
    unit_count: number
    relationship_count: number
    findings[].file: string
    findings[].line: number
    findings[].code: string
    findings[].severity: string
    findings[].message: string
    findings[].cure: string
demo:
  exit code: 0
  keys:
    project: 'null'
    phrase: string
    documents[].name: string
    documents[].path: string
    documents[].status: string
    documents[].reason: string
    documents[].sha256: string
    documents[].source: string
    documents[].bytes: number
    documents[].file: string
    documents[].line: number
    proof: 'null'
verify --recorded claude:
  exit code: 0
  keys:
    version: number
    hosts[].host: string
    hosts[].version: string
    hosts[].date: string
    hosts[].platform: string
    hosts[].capabilities.agent.label: string
    hosts[].capabilities.agent.note: string
    hosts[].capabilities.parallel.label: string
    hosts[].capabilities.parallel.note: string
    hosts[].capabilities.skill.label: string
    hosts[].capabilities.skill.note: string
    hosts[].capabilities.agent-compaction.label: string
    hosts[].capabilities.agent-compaction.note: string
    hosts[].capabilities.skill-compaction.label: string
    hosts[].capabilities.skill-compaction.note: string
    hosts[].capabilities.subfolder.label: string
    hosts[].capabilities.subfolder.note: string
    hosts[].capabilities.largest.label: string
    hosts[].capabilities.largest.note: string
    hosts[].capabilities.explicit-skill.label: string
    hosts[].capabilities.explicit-skill.note: string
    hosts[].capabilities.implicit-skill.label: string
    hosts[].capabilities.implicit-skill.note: string
    hosts[].capabilities.automatic-core.label: string
    hosts[].capabilities.automatic-core.note: string
    hosts[].capabilities.directed-core.label: string
    hosts[].capabilities.directed-core.note: string
    hosts[].capabilities.path-rule.label: string
    hosts[].capabilities.path-rule.note: string
    hosts[].capabilities.guarded-write.label: string
    hosts[].capabilities.guarded-write.note: string
    hosts[].capabilities.keyword-rule.label: string
    hosts[].capabilities.keyword-rule.note: string
    hosts[].capabilities.native-rule.label: string
    hosts[].capabilities.native-rule.note: string
    hosts[].capabilities.rule-compaction.label: string
    hosts[].capabilities.rule-compaction.note: string
    hosts[].capabilities.resume.label: string
    hosts[].capabilities.resume.note: string
    hosts[].capabilities.map.label: string
    hosts[].capabilities.map.note: string
    hosts[].capabilities.search.label: string
    hosts[].capabilities.search.note: string
    hosts[].capabilities.stable-prefix.label: string
    hosts[].capabilities.stable-prefix.note: string
    hosts[].capabilities.association.label: string
    hosts[].capabilities.association.note: string
    hosts[].capabilities.session-state.label: string
    hosts[].capabilities.session-state.note: string
    hosts[].problem: 'null'
vault init:
  exit code: 0
  keys:
    vault: string
    written: list
    kept: list
    breaches[]: string
    errors: list
vault scan:
  exit code: 0
  keys:
    notes[].path: string
    notes[].summary: string
    notes[].opening[]: string
    notes[].gone[]: string
    notes[].changed: list
    notes[].gone: list
vault search harbour berths:
  exit code: 0
  keys:
    results[].path: string
    results[].score: number
    results[].kind: string
    results[].summary: string
    results[].snippet: string
    results[].gone[]: string
vault associate 'Who assigns berths, the harbour master?':
  exit code: 0
  keys:
    results[].path: string
    results[].score: number
    results[].kind: string
    results[].summary: string
    results[].snippet: string
    results[].gone[]: string
vault index:
  exit code: 0
  keys:
    notes: number
    current: number
    outdated: number
    new: number
    orphaned: number
    misses: number
    needs_index[]: string
vault index set berths.md --summary Berths --keywords quay --related refunds.md:
  exit code: 0
  keys:
    path: string
    summary: string
    keywords[]: string
    related[]: string
    current: boolean
vault index show refunds.md:
  exit code: 0
  keys:
    path: string
    summary: string
    keywords[]: string
    related[]: string
    current: boolean
vault index stats:
  exit code: 0
  keys:
    notes: number
    current: number
    outdated: number
    new: number
    orphaned: number
    misses: number
vault miss quay berths.md --reason words:
  exit code: 0
  keys:
    misses[].timestamp: string
    misses[].query: string
    misses[].expected_path: string
    misses[].reason: string
vault miss:
  exit code: 0
  keys:
    misses[].timestamp: string
    misses[].query: string
    misses[].expected_path: string
    misses[].reason: string
vault vectorize --stats:
  exit code: 0
  keys:
    passages: number
    missing: number
vault boot:
  exit code: 0
  keys:
    session_state: string
    breaches[]: string
    lessons: list
    recovery.time: string
    recovery.messages[].role: string
    recovery.messages[].text: string
    entries[].id: string
    entries[].timestamp: string
    entries[].category: string
    entries[].summary: string
    entries[].context: string
    entries[].source: string
    entries[].tags: list
    entries[].refs[]: string
    entries[].tags[]: string
    entries[].refs: list
    notes: number
vault state check:
  exit code: 1
  keys:
    path: string
    breaches[]: string
vault checkpoint:
  exit code: 0
  keys:
    commit: string
    files[]: string
    left_staged: list
    skipped: string
    refusal: string
    pushed: boolean
    push_failure: string
vault vitals --context 50 --messages 1:
  exit code: 0
  keys:
    gauges[].name: string
    gauges[].level: string
    gauges[].detail: string
    recommendation: string
vault grade calibration pass partial:
  exit code: 0
  keys:
    passed: boolean
    entry.id: string
    entry.timestamp: string
    entry.category: string
    entry.summary: string
    entry.context: string
    entry.source: string
    entry.tags[]: string
    entry.refs: list
journal add learning Why Because --tags a --refs refunds.md:
  exit code: 0
  keys:
    id: string
    timestamp: string
    category: string
    summary: string
    context: string
    source: string
    tags[]: string
    refs[]: string
journal list:
  exit code: 0
  keys:
    entries[].id: string
    entries[].timestamp: string
    entries[].category: string
    entries[].summary: string
    entries[].context: string
    entries[].source: string
    entries[].tags[]: string
    entries[].refs[]: string
    entries[].refs: list
    entries[].tags: list
journal search round:
  exit code: 0
  keys:
    entries[].id: string
    entries[].timestamp: string
    entries[].category: string
    entries[].summary: string
    entries[].context: string
    entries[].source: string
    entries[].tags: list
    entries[].refs[]: string
    entries[].tags[]: string
    entries[].refs: list
journal show {entry}:
  exit code: 0
  keys:
    entries[].id: string
    entries[].timestamp: string
    entries[].category: string
    entries[].summary: string
    entries[].context: string
    entries[].source: string
    entries[].tags: list
    entries[].refs[]: string
uninstall --all:
  exit code: 0
  keys:
    applied: boolean
    changes[].path: string
    changes[].action: string
    notes[]: string
    errors: list
    left[]: string
