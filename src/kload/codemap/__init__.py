"""The map of a codebase, which `knowledge.yaml` describes in the Knowledge Context Protocol."""

from __future__ import annotations

from kload.codemap.units import Manifest
from kload.project import once_per_project
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.codemap.units import InputFile
    from kload.project import Project


@once_per_project
def load(project: Project) -> Manifest:
    """The nearest manifest with all that it includes. What could not be used is reported to the project."""
    cache_name = f"manifest {project.root} {project.cwd}"
    manifest = _cached(cache_name, project)
    if manifest is None:
        from kload.codemap import lenient  # it loads yaml and `re`, which only a cache miss pays for

        manifest = lenient.read_manifest(project)
        cache.save(cache_name, manifest.as_fields())
    project.report(*manifest.problems)
    return manifest


def _cached(cache_name: str, project: Project) -> Manifest | None:
    fields = cache.load(cache_name)
    if not fields:
        return None
    manifest = Manifest.from_fields(fields)
    for file in manifest.inputs:
        if not _is_unchanged(file, project):
            return None
    return manifest


def _is_unchanged(file: InputFile, project: Project) -> bool:
    if not file.stamp or files.stamp(file.path) != file.stamp:
        return False
    return file.stamp == "absent" or project.refusal(file.path, asker=file.asker) == file.refusal
