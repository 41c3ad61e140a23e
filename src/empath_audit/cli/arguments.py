"""Every command and flag. `handler` names the function in this package that carries the command out."""

import argparse
from datetime import date
from pathlib import Path
from typing import Any

from empath_audit.ingest.formats.registry import titles
from empath_audit.settings.export_formats import FORMATS
from empath_audit.version import __version__

#: Roles that `empath audit` takes as flags.
ROLE_FLAGS = {
    "human": "the final human decision",
    "model": "the model's decision",
    "score": "the model's score for the positive class",
    "outcome": "the class that turned out to be right",
    "case_id": "the case's id",
    "reviewer": "who decided",
    "decided_at": "when it was decided",
}

_NEEDS_KEYS = (
    "The settings must map columns.case_id and columns.decided_at. If the log lacks them, a query can supply both: see "
    "docs/how-to/operations.md."
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="empath",
        description=(
            "Audit decisions that people and a model both make. For one report: init, then audit. For a filing: init, "
            "run, then export."
        ),
        epilog="Exit status: 0 done; 1 data refused or check failed; 2 wrong usage or settings; 3 a limit breached.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"empath {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    demo = _command(commands, "demo", "demo.demo", "audit a synthetic lending log with the nightly flow")
    where = demo.add_mutually_exclusive_group()
    where.add_argument("--out", type=Path, metavar="DIR", help="default: empath-demo, or such as empath-demo-judge")
    where.add_argument("--log-only", type=Path, metavar="FILE", help="write the log as one new CSV file, and stop")
    other = demo.add_mutually_exclusive_group()
    other.add_argument("--ratings", action="store_true", help="audit synthetic PHQ-9 and GAD-7 ratings instead")
    other.add_argument("--judge", action="store_true", help="audit a synthetic model judge from 400 labels instead")
    other.add_argument("--hiring", action="store_true", help="audit a synthetic hiring tool and its funnel instead")

    init = _command(commands, "init", "init.init", "write a commented audit.yaml, proposing roles from a log")
    init.add_argument("log", nargs="?", metavar="LOG", help=f"a {titles()} file; or a folder, a glob or a table")
    init.add_argument(
        "--declarations", action="store_true", help="write declarations.yaml, for exports, beside the settings"
    )
    _add_config(init, "the file to write")

    _add_audit(_command(commands, "audit", "audit.audit", "audit all rows once, keeping no state"))

    run = _command(commands, "run", "flows.run", "load what is new, and publish what is due or stale", _NEEDS_KEYS)
    _add_config(run)
    run.add_argument("--date", type=_day, metavar="DAY", help="the last day to cover (default: yesterday)")
    run.add_argument("--full-check", action="store_true", help="check all of a table, whatever its look_back_days")
    _add_fail_on_breach(run)

    backfill = _command(
        commands, "backfill", "flows.backfill", "publish a range of days; it sends no alerts", _NEEDS_KEYS
    )
    _add_config(backfill)
    backfill.add_argument("--from", dest="first", type=_day, required=True, metavar="DAY", help="the first day")
    backfill.add_argument("--to", dest="last", type=_day, required=True, metavar="DAY", help="the last day, included")
    backfill.add_argument("--dry-run", action="store_true", help="say what would be read and published, and stop")
    _add_fail_on_breach(backfill)

    when = "`schedule` in the settings is a cron line, by default 04:00 every day in the audit's time zone."
    summary = "run the nightly flow on its schedule, until stopped"
    _add_config(_command(commands, "serve", "flows.serve", summary, f"{when} {_NEEDS_KEYS}"))

    status = _command(commands, "status", "status.status", "show loads, gaps, revisions and alerts")
    _add_config(status)
    status.add_argument("--json", action="store_true", help="print JSON, for programs")

    _add_findings(commands)

    reads = "It reads each system's settings and output folder, and never its workspace or sources."
    portfolio = _command(commands, "portfolio", "portfolio.portfolio", "show many systems on one page", reads)
    portfolio.add_argument("configs", nargs="+", type=Path, metavar="AUDIT_YAML", help="each system's settings")
    portfolio.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="where index.html and history.parquet go"
    )

    first = "It needs `empath run` or `empath backfill` first, and is a draft until the declarations are complete."
    _add_export(_command(commands, "export", "export.export", "write one period as a signed filing", first))

    cases = _command(commands, "cases", "cases.cases", "write the disagreement data set, one row per judgement")
    _add_config(cases)
    cases.add_argument("--period", metavar="P", help="such as 2026, 2026-Q1 or 2026-03 (default: all)")
    cases.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .parquet file, away from reports")

    _add_config(_command(commands, "proposals", "proposals.proposals", "list the proposals, with their evidence"))
    _add_approve(_command(commands, "approve", "proposals.approve", "approve a proposal as a policy, or reject it"))

    _add_dashboard(
        _command(commands, "dashboard", "dashboard.dashboard", "show trends, proposals and the review queue")
    )
    _add_review(_command(commands, "review", "review.review", "send the review queue out as a spreadsheet, and back"))

    summary, logged = "show one reviewer's private figures", "Each look-up is entered in the tamper-evident log."
    _add_reviewer(_command(commands, "reviewer", "reviewer.reviewer", summary, logged))

    _add_withdraw(_command(commands, "withdraw", "withdraw.withdraw", "take a file's rows out of future figures"))
    _add_erase(_command(commands, "erase", "erase.erase", "remove a person's data, and bar it from future loads"))

    _add_recovery(commands)

    notice = _command(commands, "notice", "notice.notice", "print the notice that tells reviewers what is recorded")
    _add_config(notice)
    notice.add_argument("--out", type=Path, metavar="FILE", help="write it to this Markdown file")

    canada = _command(commands, "canada-score", "canada.score", "score answers to Canada's impact assessment, as JSON")
    canada.add_argument("answers", type=Path, metavar="ANSWERS", help="the file that the official tool saves")
    canada.add_argument(
        "--questionnaire", type=Path, required=True, metavar="FILE", help="the official tool's survey-enfr.json"
    )

    verify = _command(commands, "verify", "verify.verify", "check a bundle's files, signature and figures")
    verify.add_argument("folder", type=Path, metavar="DIR", help="an export, or a published revision")
    verify.add_argument("--public-key", type=Path, metavar="FILE", help="the key that must have signed it")

    _add_config(_command(commands, "public-key", "export.public_key", "print the key that verifies your bundles"))
    return parser


def _add_findings(commands: Any) -> None:
    summary = "list the findings, and record an action or an accepted risk"
    parser = _command(commands, "findings", "findings.findings", summary, "A later entry supersedes; none is removed.")
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="one finding, with its history; the start of its id will do"
    )
    _add_config(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")
    entry = parser.add_argument_group("recording an entry on that finding")
    entry.add_argument("--owner", metavar="NAME", help="who will act; with --action and --due")
    entry.add_argument("--action", metavar="TEXT", help="what will be done")
    entry.add_argument("--due", metavar="DAY", help="by when, such as 2026-03-14")
    entry.add_argument("--done", action="store_true", help="report that action done")
    entry.add_argument("--accept", action="store_true", help="accept the risk instead; with --reason")
    entry.add_argument("--reason", metavar="TEXT", help="why it is accepted")
    entry.add_argument("--by", metavar="NAME", help="who records this")


def _add_recovery(commands: Any) -> None:
    waits = "It waits for a run that is at work. See docs/how-to/operations.md."
    backup = _command(commands, "backup", "recovery.backup", "copy the workspace, keys included, to one file", waits)
    _add_config(backup)
    backup.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new file, or an earlier backup")

    restore = _command(commands, "restore", "recovery.restore", "put a backup in the workspace's place", waits)
    restore.add_argument("file", type=Path, metavar="FILE", help="a file that `empath backup` wrote")
    _add_config(restore)

    summary = "bring a restored or rebuilt workspace level with what is published"
    reconcile = _command(commands, "reconcile", "recovery.reconcile", summary, "It publishes nothing.")
    _add_config(reconcile)
    reconcile.add_argument("--accept-loss", action="store_true", help="go on although published rows are gone for good")
    reconcile.add_argument("--reason", metavar="TEXT", help="with --accept-loss: why, which later reports print")


def _add_export(parser: argparse.ArgumentParser) -> None:
    _add_config(parser)
    parser.add_argument("--period", required=True, metavar="P", help="such as 2026, 2026-Q1, 2026-03 or 2026-W09")
    kinds = "; ".join(f"{name}: {words}" for name, (_, words) in FORMATS.items())
    parser.add_argument("--format", required=True, choices=FORMATS, help=kinds)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    _add_audience(parser, "regulator")


def _add_audience(parser: argparse.ArgumentParser, default: str | None) -> None:
    protects = "public keeps counts of 1 to 10 from being worked out (default: regulator)"
    parser.add_argument("--audience", choices=("internal", "regulator", "public"), default=default, help=protects)


def _command(commands: Any, name: str, handler: str, summary: str, more: str = "") -> argparse.ArgumentParser:
    description = f"{summary[0].upper()}{summary[1:]}. {more}"
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=description, allow_abbrev=False
    )
    parser.set_defaults(handler=handler)
    return parser


def _add_audit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="*", metavar="LOG", help="files or globs, in place of the configured path")
    parser.add_argument(
        "-c", "--config", type=Path, metavar="FILE", help="the settings (default: audit.yaml, if no flag maps a column)"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the report goes")
    parser.add_argument("--cases", type=Path, metavar="FILE", help="also write one row per judgement, as Parquet")
    parser.add_argument("--pairs", type=Path, metavar="FILE", help="also write matched pairs for file review, as CSV")
    export = f"also write a signed export to DIR/FORMAT; repeat for more ({', '.join(FORMATS)})"
    parser.add_argument("--export", action="append", choices=FORMATS, metavar="FORMAT", help=export)
    _add_audience(parser, None)
    _add_fail_on_breach(parser)
    roles = parser.add_argument_group("settings as flags (they override the file's)")
    for role, meaning in ROLE_FLAGS.items():
        roles.add_argument(f"--{role.replace('_', '-')}", metavar="COLUMN", help=meaning)
    roles.add_argument("--group", action="append", metavar="COLUMN", help="a protected attribute; repeat for more")
    threshold = roles.add_mutually_exclusive_group()
    threshold.add_argument("--at-least", metavar="X", help="a score at or above X is a positive decision")
    threshold.add_argument("--above", metavar="X", help="a score above X is a positive decision")
    roles.add_argument("--classes", metavar="A,B", help="the decisions, unless 0/1, true/false or yes/no")
    roles.add_argument("--positive", metavar="CLASS", help="the class that the score predicts")
    roles.add_argument("--favourable", metavar="CLASS", help="the class that a person would want")
    roles.add_argument("--system", metavar="NAME", help="the name on the report")


def _add_approve(parser: argparse.ArgumentParser) -> None:
    kinds = ("thresholds", "correction", "trust", "alternative")
    parser.add_argument("kind", choices=kinds, metavar="KIND", help="%(choices)s")
    _add_config(parser)
    parser.add_argument("--by", required=True, metavar="NAME", help="who decides")
    parser.add_argument("--reject", action="store_true", help="reject it instead")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why, for the record")
    parser.add_argument("--reconsider", action="store_true", help="approve it though it was rejected; needs --reason")
    parser.add_argument("--id", metavar="ID", help="refuse if the proposal no longer has this id")


def _add_dashboard(parser: argparse.ArgumentParser) -> None:
    _add_config(parser)
    parser.add_argument("--port", type=int, default=8642, help="0 takes any free one (default: %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only; nothing is encrypted")


def _add_review(parser: argparse.ArgumentParser) -> None:
    _add_config(parser)
    way = parser.add_mutually_exclusive_group(required=True)
    way.add_argument("--out", type=Path, metavar="FILE", help="write the queue to a new .xlsx file")
    way.add_argument(
        "--in", dest="filled", type=Path, metavar="FILE", help="import its verdicts, from xlsx, ods or CSV"
    )
    way.add_argument("--pairs", type=Path, metavar="FILE", help="copy the matched pairs to a new .csv file")
    parser.add_argument(
        "--reviewed", action="store_true", help="with --out: the cases that have a verdict, for another"
    )
    parser.add_argument(
        "--blind",
        action="store_true",
        help="with --out: leave out whatever gives a decision away, as a sample to label always does",
    )
    parser.add_argument(
        "--look-up",
        nargs="*",
        metavar="LOG",
        help="with --out or --pairs: find keyed cases' own ids in the source, or these logs",
    )
    parser.add_argument("--by", metavar="NAME", help="with --in: who gave the verdicts")


def _add_reviewer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the reviewer's name or id, as the log spells it")
    _add_config(parser)
    parser.add_argument("--by", required=True, metavar="NAME", help="who asks")
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why; name nobody in it")
    parser.add_argument("--period", metavar="P", help="such as 2026-03 (default: all)")


def _add_withdraw(parser: argparse.ArgumentParser) -> None:
    _add_config(parser)
    parser.add_argument("--source", required=True, metavar="PATH", help="a file that was loaded, a folder or a glob")
    parser.add_argument("--reason", metavar="TEXT", help="why, which reports print; optional with --undo")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--vanished", action="store_true", help="only the rows that are no longer in it")
    way.add_argument("--undo", action="store_true", help="restore what was withdrawn from it")


def _add_erase(parser: argparse.ArgumentParser) -> None:
    _add_config(parser)
    whom = parser.add_mutually_exclusive_group(required=True)
    whom.add_argument("--case", metavar="ID", help="a case's id, as the log spells it")
    whom.add_argument("--reviewer", metavar="ID", help="a reviewer's id, as the log spells it")
    parser.add_argument(
        "--behaviour-only", action="store_true", help="only the reviewer's timing, confidence and free text"
    )
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def _add_config(parser: argparse.ArgumentParser, meaning: str = "the settings") -> None:
    parser.add_argument(
        "-c",
        "--config",
        type=Path,
        default=Path("audit.yaml"),
        metavar="FILE",
        help=f"{meaning} (default: %(default)s)",
    )


def _add_fail_on_breach(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fail-on-breach", action="store_true", help="exit with status 3 if a limit is breached")
    parser.add_argument(
        "--require-limits", action="store_true", help="exit with status 3 unless every limit is shown to be met"
    )


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a day; write it as 2026-03-14") from None
