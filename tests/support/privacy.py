"""A log with behaviour in it, and searches for what should be gone."""

import hashlib
import multiprocessing
import os
import signal
from importlib import import_module

import duckdb
import polars as pl

from empath_audit.cli import main
from support.logs import random_log

BEHAVIOUR = {"response_seconds": "seconds", "confidence": {"name": "sure", "range": [0, 1]}, "rationale": "why"}
#: They sort after every other value. DuckDB compresses strings, but keeps the start of each block's greatest in the
#: clear, so a byte search sees these for as long as any copy of their block remains. Tests check that it does.
CASE, WORDS = "zzq-7391", "zzwords"


def behaviour_log(n=120, **options):
    """Row 5 is the case CASE, which the reviewer `kim` decided with the rationale WORDS. She has rows 6 and 7 too."""
    row = pl.int_range(pl.len())
    return random_log(n, **options).with_columns(
        id=pl.when(row == 5).then(pl.lit(CASE)).otherwise("id"),
        reviewer=pl.when(row.is_between(5, 7)).then(pl.lit("kim")).otherwise("reviewer"),
        seconds=row + 1,
        sure=pl.col("score"),
        why=pl.when(row == 5).then(pl.lit(WORDS)).otherwise("note " + row.cast(pl.String)),
        agreed=pl.lit("yes"),
    )


def holding(project, text):
    """The files of the workspace and the output whose bytes hold this text, or whose values do if they are Parquet."""
    files = [path for folder in (".empath", "published") for path in (project.folder / folder).rglob("*")]
    return [path.name for path in files if path.is_file() and text.encode() in _content(path)]


def _content(path):
    values = str(pl.read_parquet(path).rows()) if path.suffix == ".parquet" else ""
    return path.read_bytes() + values.encode()


def stored(project, query):
    with duckdb.connect(str(project.folder / ".empath" / "warehouse.duckdb"), read_only=True) as con:
        return con.sql(query).fetchall()


def identity_of_file(project):
    """Changes when the warehouse is rewritten: a link to the file keeps its inode from being used again."""
    path = project.folder / ".empath" / "warehouse.duckdb"
    link = project.folder / hashlib.sha256(str(path.stat().st_ino).encode()).hexdigest()
    if not link.exists():
        link.hardlink_to(path)
    return path.stat().st_ino


def empath(project, command, *arguments):
    return main([command, "-c", str(project.config), *arguments])


def erase_until(project, target, call):
    """Erase CASE in a process that is killed as it makes this call of `target`. Returns its exit code."""
    import support.faults  # noqa: F401  (sets what the fork server imports)

    process = multiprocessing.get_context("forkserver").Process(target=_erase, args=(project, target, call))
    process.start()
    process.join(120)
    return process.exitcode


def _erase(project, target, call):
    module, name = target.split(":")
    *owners, name = name.split(".")
    owner = import_module(module)
    owner = getattr(owner, owners[0]) if owners else owner
    original, calls = getattr(owner, name), []

    def dying(*arguments, **options):
        calls.append(name)
        if len(calls) == call:
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*arguments, **options)

    setattr(owner, name, dying)
    empath(project, "erase", "--case", CASE, "--yes")
