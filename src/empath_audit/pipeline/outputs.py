"""The files of one audit."""

import hashlib
import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.limits.verdicts import with_verdicts
from empath_audit.analyses.registry import ANALYSES
from empath_audit.bundles.bounds import as_written
from empath_audit.bundles.bundle import FORMAT, MANIFEST, ROUNDING, manifest_bytes
from empath_audit.bundles.design import described, format_of
from empath_audit.reports.content import ReportInput
from empath_audit.reports.finding import Finding, findings_json
from empath_audit.reports.html import render_report
from empath_audit.reports.maturity.findings import for_claims
from empath_audit.reports.questions import QUESTIONS
from empath_audit.reports.summary import answer, answers
from empath_audit.settings.model import digest
from empath_audit.storage import csv_bytes, parquet_bytes, write_atomically

#: Stored hashes hold a place for these two, even where they are absent.
_ALWAYS_HASHED = ("patterns.json", "thresholds.json")
_LIBRARIES = ("duckdb", "great-expectations", "numpy", "polars", "scipy")


def write_outputs(
    folder: Path, content: ReportInput, findings: Sequence[Finding], extra: Mapping[str, bytes] | None = None
) -> Path:
    """Returns the report's path."""
    files = {
        "metrics.csv": csv_bytes(as_written(content)),
        "metrics.parquet": parquet_bytes(as_written(content)),
        "findings.json": findings_json(findings),
        answer.FILE: answer.answers_json(
            answers.answer(content, findings, list(QUESTIONS)), answers.answer(content, findings)
        ),
        "report.html": render_report(content, list(findings)).encode(),
        **_side_files(content),
        **(extra or {}),
    }
    write_bundle(folder, content, files)
    return folder / "report.html"


def write_bundle(folder: Path, content: ReportInput, files: Mapping[str, bytes], **facts: str) -> None:
    """As yet unsigned. The manifest is written last, so its hashes describe a finished set."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in {**files, MANIFEST: _manifest(content, files, facts)}.items():
        write_atomically(folder / name, data)


def figures_hash(content: ReportInput) -> str:
    """Changes exactly when a period needs a new revision: with its figures, or an analysis's own file."""
    files = {"metrics.csv": csv_bytes(content.results.figures), **_side_files(content)}
    return figures_hash_of({name: hashlib.sha256(data).hexdigest() for name, data in files.items()})


def figures_hash_of(outputs: Mapping[str, str]) -> str:
    """The same, from the `outputs` of a manifest."""
    hashes = [outputs["metrics.csv"], *(outputs.get(name) for name in _ALWAYS_HASHED)]
    further = {own.file[0] for own in ANALYSES if own.file} - set(_ALWAYS_HASHED)
    return digest([*hashes, *(outputs[name] for name in sorted(further) if name in outputs)])


def _side_files(content: ReportInput) -> dict[str, bytes]:
    files = {
        analysis.file[0]: analysis.file[1](detail)
        for analysis in ANALYSES
        for detail in content.results.details
        if analysis.file and type(detail) in analysis.stored.values()
    }
    return {name: data for name, data in files.items() if data is not None}


def breaches(content: ReportInput) -> int:
    """Error rates do not count while their outcomes are still arriving."""
    figures, limits = for_claims(content).results.figures, LimitBook.of_design(content.design)
    return with_verdicts(figures, limits, overrule=True).filter(verdict="breach").height


def _manifest(content: ReportInput, files: Mapping[str, bytes], facts: Mapping[str, str]) -> bytes:
    accounting = content.accounting
    manifest = {
        "format": FORMAT if content.rounding else format_of(content.design),
        **({ROUNDING: content.rounding} if content.rounding else {}),
        "system": content.system,
        "synthetic": content.synthetic,
        "period": content.period,
        "revision": content.revision,
        **facts,
        "versions": {
            "empath-audit": content.version,
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
        },
        "settings_hash": content.settings_hash,
        "design": described(content.design),
        "inputs": None if content.protected else [asdict(source) for source in accounting.inputs],
        "outputs": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
        "rows": asdict(accounting.rows),
        **({} if accounting.cases is None else {"cases": accounting.cases}),
        "outcome_rows": accounting.outcome_rows and asdict(accounting.outcome_rows),
    }
    return manifest_bytes(manifest)
