"""`kload check`. `linter.findings` runs it; each family of findings is one module with `problems`."""
