"""`kload check`. `linter.findings` runs it; each family of findings is a module with `problems`."""
