"""The tables of a bias audit under New York City Local Law 144 (6 RCNY 5-301), in people rather than judgements."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import duckdb
import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.metrics.results import FIGURES
from empath_audit.reports.exports.filing import OwnCounts
from empath_audit.reports.exports.nyc.categories import CATEGORIES, RACES, SEXES, match
from empath_audit.reports.exports.nyc.questions import NycDeclarations
from empath_audit.settings.declarations import Declarations
from empath_audit.settings.model import digest
from empath_audit.stats.clustering import Precision
from empath_audit.stats.contrasts import Rates, ratio_intervals
from empath_audit.stats.intervals import one_rate_interval

TABLES = {
    "sex": tuple(SEXES),
    "race/ethnicity": tuple(RACES),
    "sex & race/ethnicity": tuple(f"{sex} & {race}" for sex in SEXES for race in RACES),
}
TOTALS = "totals"

#: Each table has a row for every category and for UNKNOWN. The rows of TOTALS say how its people were counted.
COUNTS = pl.Schema(
    {
        "subject": pl.String,
        "measure": pl.String,  # "selection" or "scoring"
        "selected_as": pl.String,  # the class that counts as selection
        "table": pl.String,
        "category": pl.String,
        "n": pl.Int64,
        "events": pl.Int64,  # people selected, or above the median; null outside the rule's categories
        "excluded": pl.Boolean,  # from impact ratios, as under 2%
        "median": pl.Float64,
    }
)


def selections(design: Design) -> dict[str, tuple[int, ...]]:
    """What counts as selection, by name: the favourable one of two classes. Otherwise the tool is a classifier, and
    each class has its tables, after those for any of several favourable classes."""
    favourable, each = design.favourables, [(index,) for index in range(len(design.classes))]
    chosen = [favourable] if favourable and len(each) == 2 else [favourable] * (len(favourable) > 1) + each
    return {" or ".join(design.classes[index] for index in own): own for own in chosen}


class PeopleCounts(OwnCounts):
    schema = COUNTS
    closed_form = tuple(f"ll144_{of}_{what}" for of in ("selection", "scoring") for what in ("rate", "impact_ratio"))
    public_note = "The rule demands every count, so small counts in its tables are not withheld."
    shows_small_counts = True

    def for_public(self, counts: pl.DataFrame) -> pl.DataFrame:
        return counts

    def stored_as(self, name: str, declarations: Declarations) -> str:
        """Without the name, as revisions of format 1 hold it."""
        return digest(declarations.section(NycDeclarations).model_dump(mode="json", include={"sex", "race", "person"}))

    def needs_case_ids(self, design: Design, declarations: Declarations) -> bool:
        return bool(declarations.section(NycDeclarations).person) and not design.cases_repeat

    def count(self, con: sql.Connection, design: Design, declarations: Declarations) -> pl.DataFrame:
        """The people in `judgements`, as COUNTS: the tool's decisions and scores, and the final human decisions."""
        declared = declarations.section(NycDeclarations)
        if design.weighted:
            raise SettingsError(
                "nyc-ll144 must state how many people were assessed and selected, and `columns.weight` says that this "
                "log is a sample. Audit the whole log, or a table of it with `columns.count`."
            )
        case = "logged_case" if self.needs_case_ids(design, declarations) else "case_id"
        matched = match(design, declared)
        params: dict[str, Any] = {
            key: [None if name == UNKNOWN else list(CATEGORIES[key]).index(name) for name in own.categories.values()]
            for key, own in matched.items()
        }
        if declared.person:
            if design.counted:
                raise SettingsError(
                    "Declarations, nyc.person: with `columns.count` an id names a row of several cases, and no one "
                    "person. Remove the pattern."
                )
            _check_pattern(con, declared.person, case)
            params["pattern"] = declared.person
        audited = [(subject, False) for subject in ("model", "human") if subject in design.deciders]
        audited += [("model", True)] * ("model" in design.scores)
        if not audited:
            raise SettingsError("nyc-ll144 needs a decision or the tool's score. Map columns.model, score or human.")
        rows = []
        for subject, scored in audited:
            cells = sql.select(
                con,
                "exports/nyc/people",
                params,
                attributes={key: own.index for key, own in matched.items()},
                column=f"{subject}_score" if scored else subject,
                scored=scored,
                case=case,
                by_pattern=bool(declared.person),
                repeats=design.cases_repeat or bool(declared.person),
            )
            for name, bits in [(None, (0,))] if scored else selections(design).items():
                measure = ("scoring" if scored else "selection", name)
                tallied = _tally(cells, sum(1 << bit for bit in bits))
                rows += [(subject, *measure, *row, False, cells["median"].max()) for row in tallied]
        return self.adjusted(pl.DataFrame(rows, COUNTS, orient="row"), declarations)

    def adjusted(self, counts: pl.DataFrame, declarations: Declarations) -> pl.DataFrame:
        """Exclusions follow from the counts alone, so an auditor can choose them after the rows have gone."""
        n = pl.col("n")
        assessed = n.sum().over("subject", "measure", "selected_as", "table")
        small = pl.col("events").is_not_null() & (n > 0) & (50 * n < assessed)
        return counts.with_columns(excluded=small & declarations.section(NycDeclarations).exclude_small)

    def figures(self, counts: pl.DataFrame) -> pl.DataFrame:
        """Each category's rate, `events / n`, and that rate over the highest in its table that is not excluded.

        A rate is undefined for an empty category; a ratio also if the category is excluded or the highest rate is zero.
        No minimum size applies. `construct` holds the class that counts as selection.
        """
        tables = counts.drop_nulls("events").partition_by("subject", "measure", "selected_as", "table")
        return pl.DataFrame([figure for table in tables for figure in _figures_of(table)], FIGURES)


def _check_pattern(con: sql.Connection, pattern: str, case: str) -> None:
    try:
        unmatched = sql.select(con, "exports/nyc/unidentified", {"pattern": pattern}, case=case).item()
    except duckdb.InvalidInputException:
        raise SettingsError("Declarations, nyc.person: the pattern is not valid RE2. Use a simpler one.") from None
    if unmatched:
        raise SettingsError(
            f"Declarations, nyc.person: the pattern finds no person in the case id of {unmatched:,} rows. Widen it."
        )


def _tally(cells: pl.DataFrame, selected: int) -> Iterator[tuple[str, str, int, int | None]]:
    assessed = cells.drop_nulls("given")
    people: Counter[tuple[str, str]] = Counter()
    events: Counter[tuple[str, str]] = Counter()
    for sex_code, race_code, given, n in assessed.select("sex", "race", "given", "people").rows():
        sex = UNKNOWN if sex_code is None else list(SEXES)[sex_code]
        race = UNKNOWN if race_code is None else list(RACES)[race_code]
        for place in zip(TABLES, (sex, race, UNKNOWN if UNKNOWN in (sex, race) else f"{sex} & {race}"), strict=True):
            people[place] += n
            events[place] += n * bool(given & selected)
    total = int(assessed["people"].sum())
    for table, categories in TABLES.items():
        for category in categories:
            yield table, category, people[table, category], events[table, category]
        yield table, UNKNOWN, people[table, UNKNOWN], None
    totals = {
        "people": total,
        "judgements": assessed["judgements"].sum(),
        "not assessed": int(cells["people"].sum()) - total,
        **{kind: assessed.filter(kind)["people"].sum() for kind in ("differing", "contradictory")},
    }
    for name, number in totals.items():
        yield TOTALS, name, int(number), None


def _figures_of(table: pl.DataFrame) -> Iterator[Mapping[str, Any]]:
    rows = table.to_dicts()
    rates = {row["category"]: Fraction(row["events"], row["n"]) for row in rows if row["n"]}
    compared = [row["category"] for row in rows if row["n"] and not row["excluded"]]
    highest = max(compared, key=rates.__getitem__, default=None)
    bounds = _ratio_bounds([row for row in rows if row["category"] in compared])
    for row in rows:
        shared = {"subject": row["subject"], "construct": row["selected_as"], "attribute": row["table"]}
        shared |= {"group": row["category"], "n": row["n"], "events": row["events"], "observed_only": False}
        rate = ratio = _undefined("Nobody in the category was assessed")
        if (own := rates.get(row["category"])) is not None:
            low, high = one_rate_interval(float(own), row["n"])
            rate = {"status": "ok", "value": float(own), "ci_low": low, "ci_high": high}
            if row["excluded"]:
                ratio = _undefined(
                    "The category is under 2% of the people assessed, and is excluded from impact ratios"
                )
            elif not rates[highest]:
                ratio = _undefined("The highest rate in the table is zero")
            else:
                ratio = {"status": "ok", "value": float(own / rates[highest]), "high_group": highest}
                ratio |= bounds[row["category"]]
        yield shared | rate | {"metric": f"ll144_{row['measure']}_rate"}
        yield shared | ratio | {"metric": f"ll144_{row['measure']}_impact_ratio", "events": None}


def _ratio_bounds(compared: list[dict[str, Any]]) -> dict[str, dict[str, float]]:
    if not compared:
        return {}
    names, places = tuple(row["category"] for row in compared), np.arange(len(compared))
    events, n = (np.array([row[name] for row in compared]) for name in ("events", "n"))
    rate = Rates(events / n, Precision(n))
    ends = zip(names, *ratio_intervals(rate, places, places[:0]), strict=True)
    return {name: {"ci_low": float(low), "ci_high": float(high)} for name, low, high in ends}


def _undefined(reason: str) -> dict[str, Any]:
    return {"status": "undefined", "reason": reason}
