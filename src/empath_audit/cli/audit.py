"""empath audit"""

from argparse import Namespace
from pathlib import Path
from typing import Any

from empath_audit.analyses.thresholds.study import Study
from empath_audit.analyses.thresholds.wording import NOT_ADVISED
from empath_audit.cli import terminal
from empath_audit.cli.arguments import ROLE_FLAGS
from empath_audit.cli.cases import warn_of_copy
from empath_audit.cli.export import point_to_declarations
from empath_audit.cli.limits import NOT_ALL_MET, exit_status, require_limits
from empath_audit.errors import DataError, SettingsError
from empath_audit.pipeline.one_off import NothingLoadedError, audit_once, check_export_folder
from empath_audit.pipeline.outputs import breaches
from empath_audit.proposals.pairs.files import Pairs, account_of, is_of_pairs, why_none, write_csv
from empath_audit.reports.limits.gate import checked
from empath_audit.reports.summary.answer import read_answers
from empath_audit.settings.load import load_settings, validate
from empath_audit.settings.model import Settings
from empath_audit.storage import csv_bytes, write_atomically
from empath_audit.warehouse.disagreements.export import check_target

_DEFAULT_BREACHED = "the default screening level of the impact ratio is breached"


def audit(arguments: Namespace) -> int:
    settings, quarantine_path = _settings(arguments), arguments.out / "quarantine.csv"
    if arguments.out.exists() and not arguments.out.is_dir():
        raise SettingsError(f"--out {arguments.out} is a file. Name a folder.")
    require_limits(arguments, settings)
    if arguments.cases:
        check_target(settings, arguments.cases, arguments.out)
    if arguments.pairs:
        _check_pairs(settings, arguments)
    exports = list(dict.fromkeys(arguments.export or ()))
    if arguments.audience and not exports:
        raise SettingsError(
            "--audience applies to an export, and not to the report. Add --export FORMAT, or remove it."
        )
    for name in exports:
        check_export_folder(arguments.out / name)
    try:
        paired = arguments.pairs is not None
        done = audit_once(settings, logs=arguments.logs, cases=arguments.cases, exports=exports, paired=paired)
    except NothingLoadedError as error:
        if error.quarantine.is_empty():
            raise
        arguments.out.mkdir(parents=True, exist_ok=True)
        write_atomically(quarantine_path, csv_bytes(error.quarantine))
        raise DataError(f"{error}\nNo report was written. The bad rows are listed in {quarantine_path}.") from None
    report, accounting = done.write(arguments.out), done.content.accounting
    rows = accounting.rows
    fates = {
        "added by the query": rows.added,
        "filtered": rows.filtered,
        "duplicate": rows.duplicate,
        "quarantined": rows.quarantined,
    }
    listed = "".join(f", {n:,} {fate}" for fate, n in fates.items() if n)
    terminal.show(f"{settings.system}: {rows.read:,} rows read, {rows.accepted:,} accepted{listed}.\n")
    terminal.show_summary(read_answers(arguments.out), done.findings)
    limits = checked(done.content.results.figures, done.findings, settings.stated_limits)
    if limits.lines:
        terminal.show("\n".join(["", *limits.lines]))
    if (study := done.content.results.detail(Study)) and study.recommended:
        found = "A change of threshold is proposed." if study.advised else NOT_ADVISED
        terminal.show(f"\n{found} See “Fairer thresholds” in the report.")
    terminal.show(f"\nReport: {report}" + (f"\nBad rows: {quarantine_path}" if done.quarantine.height else ""))
    for name in exports:
        terminal.show("\n".join(["", *done.export(settings, name, arguments.audience or "regulator", arguments.out)]))
    if exports:
        terminal.show(f"Keep {settings.paths.signing_key} private: it signed the export.")
    if set(exports) - {"summary"} and not settings.declarations:
        point_to_declarations(arguments.config or Path("audit.yaml"), "run this again")
    if arguments.cases:
        warn_of_copy(settings, arguments.cases)
    if done.pairs:
        _write_pairs(settings, done.pairs, arguments.pairs)
    terminal.warn(accounting.warnings)
    blocked = [source for source in accounting.inputs if source.status == "blocked"]
    for source in blocked:
        terminal.complain(f"{source.source} is left out of the figures: {source.message}")
    if blocked:
        return DataError.exit_status
    breached = (arguments.require_limits or arguments.fail_on_breach) and breaches(done.content) > 0
    shortfall = _DEFAULT_BREACHED * breached if limits.met else NOT_ALL_MET
    return exit_status(arguments, breached=breached, shortfall=shortfall)


def _check_pairs(settings: Settings, arguments: Namespace) -> None:
    path = arguments.pairs
    check_target(settings, path, arguments.out, suffix=".csv")
    if path.resolve() == settings.paths.pairs.resolve() or (path.exists() and not is_of_pairs(path)):
        raise SettingsError(f"--pairs {path} is a file that no one-off audit wrote, so it is left alone. Name another.")
    if settings.keyed_ids:
        raise SettingsError(
            "--pairs would give ids keyed under a key that is thrown away, by which no file can be found. Use settings "
            "that lack `keyed`."
        )
    if reason := why_none(settings):
        raise SettingsError(f"--pairs cannot be written. {reason}")


def _write_pairs(settings: Settings, pairs: Pairs, path: Path) -> None:
    """An earlier audit's pairs are never left to pass for this one's."""
    path.unlink(missing_ok=True)
    if pairs.rows is not None:
        write_csv(pairs.rows, path)
    terminal.show("\n".join(["", *account_of(pairs, path)]))
    if pairs.rows is not None:
        warn_of_copy(settings, path)


def _settings(arguments: Namespace) -> Settings:
    given = vars(arguments)
    columns: dict[str, Any] = {role: {"name": given[role]} for role in ROLE_FLAGS if given[role]}
    config = arguments.config or (None if columns else Path("audit.yaml"))
    if arguments.at_least or arguments.above:
        columns.setdefault("score", {}).update(at_least=arguments.at_least, above=arguments.above)
    flags: dict[str, Any] = {name: given[name] for name in ("system", "positive", "favourable") if given[name]}
    if columns:
        flags["columns"] = columns
    if arguments.classes:
        flags["classes"] = arguments.classes.split(",")
    if arguments.group:
        flags["groups"] = arguments.group
    if config is None:
        if Path("audit.yaml").exists():
            terminal.complain("audit.yaml is not read, because a flag maps a column. To use both, add -c audit.yaml.")
        system = Path(arguments.logs[0]).name.split(".")[0].strip("*") if arguments.logs else ""
        return validate(Settings, {"system": system or "decisions"} | flags, "flags")
    if not (arguments.config or config.exists()):
        raise SettingsError(
            "There is no audit.yaml here. Write one with `empath init LOG`, name one with -c, or map columns with "
            "flags such as --human and --model."
        )
    return load_settings(config, flags)
