"""Authored files: frontmatter, definitions, globs, resolving and reading."""
