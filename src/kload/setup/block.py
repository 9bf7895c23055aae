"""The managed block: locators in an instruction file, for editors where no hook of ours runs."""

BEGIN = "<!-- KLOAD:BEGIN project-context -->"
