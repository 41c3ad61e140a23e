"""empath init"""

import os
import re
import shutil
from argparse import Namespace
from pathlib import Path

from empath_audit import sql
from empath_audit.cli import terminal
from empath_audit.cli.init.roles import propose
from empath_audit.cli.init.template import render_proposal
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.registry import fetch, find_parts
from empath_audit.ingest.formats.files import read_file
from empath_audit.ingest.formats.table import ReadOptions
from empath_audit.ingest.staging.partitions import with_partition
from empath_audit.settings.declarations import template as questions
from empath_audit.settings.schema import SCHEMA


def init(arguments: Namespace) -> int:
    if not (arguments.log or arguments.declarations):
        raise SettingsError("Name a log, as in `empath init decisions.csv`, or ask for --declarations.")
    declarations: Path = arguments.config.parent / "declarations.yaml"
    if arguments.declarations and declarations.exists():
        raise SettingsError(f"{declarations} exists already. Move it to get a blank one.")
    if arguments.log:
        _settings(arguments)
    if arguments.declarations:
        from empath_audit.reports.exports.catalogue import AllDeclarations  # slow to import

        declarations.parent.mkdir(parents=True, exist_ok=True)
        declarations.write_text(questions(AllDeclarations), encoding="utf-8")
        terminal.show(f"Wrote {declarations}. Fill it in, and add to {arguments.config}:")
        terminal.show(f"  declarations: {declarations.name}")
    return 0


def _settings(arguments: Namespace) -> None:
    config: Path = arguments.config
    if config.exists():
        raise SettingsError(f"{config} exists already. Move it, or name another file with -c.")
    if not (parts := find_parts([str(arguments.log)], Path.cwd())):
        raise SettingsError(f"No file matches {arguments.log}. Check the path.")
    with sql.scratch_connection() as (con, folder):
        part = fetch(parts[-1], folder)
        label, path = part.label, part.path
        assert path
        table = read_file(
            con, path, name="log", label=label, expected=(), only=False, options=ReadOptions(), scratch=folder
        )
        table = with_partition(con, table, part.partition, label)
        if not table.columns:
            raise DataError(f"{label} has no header row, so there are no columns to propose. Name a log with data.")
        proposal = propose(con, table, label)
    relative = Path(os.path.relpath(arguments.log, config.parent)).as_posix()
    config.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(SCHEMA, config.with_name(SCHEMA.name))
    config.write_text(
        render_proposal(
            proposal,
            re.sub(
                r"[\d_\W]*(\.\w+)*$", "", (arguments.log if part.in_table or part.partition else path).name, count=1
            ),
            relative,
        ),
        encoding="utf-8",
    )
    terminal.show(f"Wrote {config}. The roles are proposed from the columns' names, so check them:")
    for role, column in [*proposal.roles.items(), *(("group", group) for group in proposal.groups)]:
        terminal.show(f"  {role:<14}{column.name}")
    if not {"human", "model", "score"} & set(proposal.roles):
        terminal.show("No name suggests a decision or a score. Under `columns`, map human, model or score yourself.")
    if proposal.contradicts:
        terminal.show(
            f"Rows with the same {proposal.roles['case_id'].name} differ in the model's answer or the outcome, so it "
            "may not name a case. If it does not, remove case_id and key."
        )
    terminal.show(f"Answer its lines marked DECIDE, then run: empath audit -c {config} --out report")
