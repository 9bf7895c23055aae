~/.local/state/kload/projects/<project key>/muted.json:
  json:
    version: 1
    root: <project>
    names: [core.md, declared]
~/.local/state/kload/projects/<project key>/trust.json:
  json:
    version: 1
    root: <project>
    grants: [<home>/outside/shared.md]
