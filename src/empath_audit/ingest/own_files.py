"""Tells the project's own settings and outputs from logs, where they share a folder."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

from empath_audit.settings.model import Settings
from empath_audit.settings.schema import SCHEMA
from empath_audit.workspace import HISTORY, OVERVIEW, Workspace

_OF_BUNDLES = ("manifest.json", "manifest.sig", "signer.pem")


def own_files(settings: Settings | None = None) -> Callable[[Path], bool]:
    """With no settings, it knows only the files of reports."""
    outputs = cache(_outputs_in)
    if settings is None:
        return lambda path: path.name in outputs(path.parent)
    sources = filter(None, [settings.sources.decisions, settings.sources.outcomes])
    named = filter(None, [settings.declarations, *(source.expectations for source in sources)])
    files, base = {settings.resolve(name).resolve() for name in named}, settings.base.resolve()
    # A workspace or output folder that also holds the settings may well hold the logs.
    folders = [settings.resolve(name).resolve() for name in (settings.workspace, settings.output)]
    workspace, output = (None if base.is_relative_to(folder) else folder for folder in folders)

    def is_own(path: Path) -> bool:
        path = path.resolve()
        return (
            path in files
            or path.name in outputs(path.parent)
            or (path.parent == base and (path.suffix in (".yaml", ".yml") or path.name == SCHEMA.name))
            or (path.parent == output and path.suffix in (".html", ".pem"))
            or (path.parent == folders[1] and path.name in (HISTORY, OVERVIEW))
            or bool(workspace and _kept_in(path, workspace))
        )

    return is_own


def _kept_in(path: Path, workspace: Path) -> bool:
    kept = Workspace(workspace)
    places = [
        *vars(kept).values(),
        kept.status.parent,
        kept.signing_key.parent,
        *map(kept.side_tables, ("decisions", "outcomes")),
    ]
    return path.is_relative_to(workspace) and (
        path.suffix == ".lock" or any(place != workspace and path.is_relative_to(place) for place in places)
    )


def _outputs_in(folder: Path) -> set[str]:
    """The files of the report or export in a folder, if it holds one."""
    try:
        manifest = json.loads((folder / _OF_BUNDLES[0]).read_bytes())
        return {*manifest["outputs"], *_OF_BUNDLES} if "empath-audit" in manifest["versions"] else set()
    except (OSError, ValueError, LookupError, TypeError):
        return set()
