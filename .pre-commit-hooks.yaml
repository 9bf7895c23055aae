- id: kload-check
  name: kload check
  description: Lint agents, skills, rules, instruction files, notes and the map.
  entry: kload check
  language: python
  # Moving or deleting any file can break a link or leave a glob with nothing to match.
  always_run: true
  pass_filenames: false
