log of grok c1 reviewer:
  documents:
  - 'spawn: gone.md missing, 0 bytes'
  - 'spawn: money.md sent, 10 bytes'
  - 'spawn: reviews.md sent, 12 bytes'
  - 'spawn: core.md sent, 9 bytes'
  compactions: 0
log of claude s1 main:
  documents:
  - 'start: core.md received, 9 bytes'
  - 'prompt: billing.md received, 12 bytes'
  - 'before tool: sql.md received, 8 bytes'
  - 'before tool: db.md received, 7 bytes'
  - 'start: sql.md sent, 8 bytes'
  - 'start: db.md sent, 7 bytes'
  - 'start: billing.md sent, 12 bytes'
  - 'start: core.md sent, 9 bytes'
  compactions: 1
log of claude s1 reviewer:
  documents:
  - 'start: gone.md missing, 0 bytes'
  - 'start: money.md sent, 10 bytes'
  - 'start: reviews.md sent, 12 bytes'
  - 'start: core.md sent, 9 bytes'
  compactions: 0
why sql.md:
- 'before tool: sql.md received, 8 bytes'
- 'start: sql.md sent, 8 bytes'
