"""The tables of a bias audit under New York City Local Law 144 (6 RCNY 5-301), in people rather than judgements."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import duckdb
import polars as pl

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.metrics.design import FINAL, STAGE_PREFIX, UNKNOWN, Design
from empath_audit.reports.exports.filing import OwnCounts
from empath_audit.reports.exports.nyc import rates
from empath_audit.reports.exports.nyc.categories import CATEGORIES, RACES, SEXES, match
from empath_audit.reports.exports.nyc.questions import NycDeclarations
from empath_audit.reports.exports.nyc.rates import TABLES, TOTALS, WITHIN
from empath_audit.settings.declarations import Declarations
from empath_audit.settings.model import digest

#: The subjects that are not the tool.
PEOPLE = ("human", FINAL)
#: By measure, the row of TOTALS for those of a stage's "not assessed" whom the log accounts for.
ASIDE = {"selection": "refused earlier", "scoring": "scored, with no decision"}

#: Each table has a row for every category and for UNKNOWN. The rows of TOTALS say how its people were counted.
COUNTS = pl.Schema(
    {
        "subject": pl.String,
        "measure": pl.String,  # "selection" or "scoring"
        "selected_as": pl.String,  # the class that counts as selection
        "table": pl.String,  # with its stratum, if it has one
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
        """What 5-303 lists: the tool's pooled tables. People's decisions stay only if the log holds nothing else."""
        pooled = counts.filter(pl.col("table").is_in(list(TABLES))).with_columns(median=pl.lit(None, pl.Float64))
        tool = pooled.filter(~pl.col("subject").is_in(PEOPLE))
        return tool if tool.height else pooled

    def stored_as(self, name: str, declarations: Declarations) -> str:
        """As every release has stored it. Earlier counts lack stages and strata, which the document then says."""
        return digest(declarations.section(NycDeclarations).model_dump(mode="json", include={"sex", "race", "person"}))

    def reads_clear_ids(self, declarations: Declarations) -> str | None:
        return "nyc.person" if declarations.section(NycDeclarations).person else None

    def needs_case_ids(self, design: Design, declarations: Declarations) -> bool:
        return bool(declarations.section(NycDeclarations).person) and not design.cases_repeat

    def count(self, con: sql.Connection, design: Design, declarations: Declarations) -> pl.DataFrame:
        """The people in `judgements`, as COUNTS: the tool's decisions and scores, and people's decisions."""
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
        shape = {
            "attributes": {key: own.index for key, own in matched.items()},
            "case": case,
            "by_pattern": bool(declared.person),
            "repeats": design.cases_repeat or bool(declared.person),
        }
        rows = []
        for subject, scored in _audited(design):
            measure = "scoring" if scored else "selection"
            for within, cells in _people(con, design, params, shape | _source(design, subject, scored=scored)):
                for name, bits in [(None, (0,))] if scored else selections(design).items():
                    tallied = list(_tally(cells, sum(1 << bit for bit in bits)))
                    if subject.startswith(STAGE_PREFIX):
                        aside = cells.filter("aside", pl.col("given").is_null())["people"].sum()
                        tallied.append((TOTALS, ASIDE[measure], int(aside), None))
                    rows += [
                        (subject, measure, name, table + within, *rest, False, cells["median"].max())
                        for table, *rest in tallied
                    ]
                if subject in PEOPLE and _audited(design)[0][0] != subject:
                    break  # beside the tool's, people's decisions are given pooled only
        return self.adjusted(pl.DataFrame(rows, COUNTS, orient="row"), declarations)

    def adjusted(self, counts: pl.DataFrame, declarations: Declarations) -> pl.DataFrame:
        """Exclusions follow from the counts alone, so an auditor can choose them after the rows have gone."""
        n = pl.col("n")
        assessed = n.sum().over("subject", "measure", "selected_as", "table")
        small = pl.col("events").is_not_null() & (n > 0) & (50 * n < assessed)
        return counts.with_columns(excluded=small & declarations.section(NycDeclarations).exclude_small)

    def figures(self, counts: pl.DataFrame) -> pl.DataFrame:
        return rates.figures(counts)


def tool_stages(design: Design) -> list[str]:
    return [stage.subject for stage in design.stages if stage.by == "model"]


def _audited(design: Design) -> list[tuple[str, bool]]:
    """Each subject, and whether it is its score that is counted. The tool comes first."""
    stages, score = tool_stages(design), design.scores.get("model")
    # A threshold on the score only repeats what the tool's stage decided.
    repeated = bool(stages) and score is not None and score.threshold is not None
    audited = [(subject, False) for subject in stages + ["model"] * (design.has("model") and not repeated)]
    audited += [(stages[0] if len(stages) == 1 else "model", True)] * (score is not None)
    audited += [("human", False)] * (design.has("human") and not (stages or design.reweights("human")))
    if not audited and not design.stages:
        raise SettingsError("nyc-ll144 needs a decision or the tool's score. Map columns.model, score or human.")
    return audited or [(FINAL, False)]


def _source(design: Design, subject: str, *, scored: bool) -> dict[str, Any]:
    """Where people.sql finds the values."""
    stages = design.stage_columns()
    stage = design.subjects[subject] if subject.startswith(STAGE_PREFIX) else None
    return {
        "scored": scored,
        "column": "model_score" if scored else design.subjects[subject],
        "stage": stage,
        "earlier": stages[: stages.index(stage)] if stage else [],
        "passes": design.favourables,
    }


def _people(
    con: sql.Connection, design: Design, params: dict[str, Any], shape: dict[str, Any]
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Everyone, and then each stratum as if it were the whole log, with what follows the names of its tables."""
    yield "", sql.select(con, "exports/nyc/people", params, strata=[], **shape)
    if columns := [f"s{index}" for index in range(len(design.strata))]:
        cells = sql.select(con, "exports/nyc/people", params, strata=columns, **shape)
        for codes, own in cells.sort(columns).partition_by(columns, as_dict=True).items():
            names = (column.groups[code] for column, code in zip(design.strata, codes, strict=True))
            yield WITHIN + " & ".join(names), own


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
