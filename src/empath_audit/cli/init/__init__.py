"""empath init"""

import os
import re
import shutil
from argparse import Namespace
from pathlib import Path, PurePosixPath

from empath_audit import sql
from empath_audit.cli import terminal
from empath_audit.cli.init.funnel import stages
from empath_audit.cli.init.lines import inline_names
from empath_audit.cli.init.profiles import profile
from empath_audit.cli.init.roles import propose
from empath_audit.cli.init.sample import read_sample
from empath_audit.cli.init.template import notes, render_proposal
from empath_audit.errors import SettingsError
from empath_audit.prose import counted
from empath_audit.settings.declarations import template as questions
from empath_audit.settings.schema import SCHEMA
from empath_audit.settings.sources import scheme_of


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
    log: str = arguments.log
    if config.exists():
        raise SettingsError(f"{config} exists already. Move it, or name another file with -c.")
    with sql.scratch_connection() as (con, folder):
        sample = read_sample(con, log, folder)
        found = propose([profile(con, column) for column in sample.rows])
    path = log if scheme_of(log) or log.startswith("~/") else Path(os.path.relpath(log, config.parent)).as_posix()
    text = render_proposal(found, sample, _system(path), path)
    config.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(SCHEMA, config.with_name(SCHEMA.name))
    config.write_text(text, encoding="utf-8")

    rows = f"{'' if sample.whole else 'a sample of '}{counted(sample.rows.height, 'row')}"
    terminal.show(f"Wrote {config}. The roles are proposed from the names and values in {rows}, so check them:")
    mapped = [
        *found.roles.items(),
        *(("human", column) for column in found.raters[1:]),
        *(pair for roles in found.constructs.values() for pair in roles.items()),
        *(("group", column) for column in found.groups.values()),
    ]
    for role, column in mapped:
        terminal.show(f"  {role:<14}{column.name}")
    if funnel := stages(found):
        terminal.show(f"These look like a funnel: {inline_names(funnel)}. Under `stages`, say who decides each.")
    elif not {"human", "model", "score"}.intersection(role for role, _ in mapped):
        terminal.show("No column is clearly a decision or a score. Under `columns`, choose human, model or score.")
    for note in notes(found):
        terminal.show(note)
    terminal.show(f"Answer its lines marked DECIDE, then run: empath audit -c {config} --out report")


def _system(path: str) -> str:
    """The last name in the path that has a word, without its date and extension."""
    names = (re.sub(r"^\W+|[\d_\W]*(\.\w+)*$", "", name) for name in reversed(PurePosixPath(path).parts))
    return next(filter(None, (name for name in names if "*" not in name)), "decisions")
