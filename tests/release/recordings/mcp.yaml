search:
  arguments:
    query: [string]
    limit: [integer]
  required: [query]
read_note:
  arguments:
    path: [string]
  required: [path]
journal_search:
  arguments:
    query: [string]
    category: [string]
    tag: [string]
    ref: [string]
    limit: [integer]
  required: []
journal_show:
  arguments:
    ids: [array]
  required: [ids]
map:
  arguments:
    query: [string]
  required: []
loaded_skills:
  arguments: {}
  required: []
write_note:
  arguments:
    path: [string]
    content: [string]
  required: [path, content]
journal_add:
  arguments:
    category: [string]
    summary: [string]
    context: [string]
    source: [string]
    tags: [array]
    refs: [array]
  required: [category, summary, context]
