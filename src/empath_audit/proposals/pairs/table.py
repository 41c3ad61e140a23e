"""The pairs of a window, as a table with a row for each and the sentences that say how they were made."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass

import polars as pl

from empath_audit import sql
from empath_audit.ingest.fields import SourceKind
from empath_audit.metrics.design import UNKNOWN, Attribute, Design
from empath_audit.periods import Window
from empath_audit.proposals.pairs.files import FACTOR, MEMBER_REFUSED, SIDES, Pairs, why_none
from empath_audit.proposals.pairs.matching import MOST_TRIED, Lineup, Matcher
from empath_audit.proposals.pairs.nearest import CALIPER
from empath_audit.prose import counted, listed, plain, quoted
from empath_audit.text import fold
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import Selected, select_window

MOST_CASES = 1_000_000


@dataclass(frozen=True)
class _Trait:
    """Something in which the cases of a pair are alike."""

    name: str
    column: str
    categories: tuple[str, ...] | None = None  # None for a number


def find_pairs(warehouse: Warehouse, window: Window | None, repeats: Mapping[SourceKind, bool]) -> Pairs:
    """It replaces the table `judgements`."""
    settings = warehouse.settings
    if reason := why_none(settings):
        return Pairs(None, (reason,))
    bare = copy(warehouse)  # so that no feature or trace is read
    bare.settings = settings.model_copy(update={"scope": settings.scope.model_copy(update={"analyses": ()})})
    selected = select_window(bare, window, repeats, identify=True)
    design, traits = selected.design, list(_traits(selected))
    notes = [factor.note for factor in selected.factors if factor.note]
    if design.adjusts and not traits:
        return Pairs(None, ("No factor could be used, so no two cases can be called alike.", *notes))
    cases = _read_cases(warehouse, design, traits)
    if cases.is_empty():
        return Pairs(None, ("There are no decisions to pair yet.",))
    numbers = [own.column for own in traits if own.categories is None] if traits else ["model_score"]
    categories = [own.column for own in traits if own.categories is not None]
    if not traits:  # two versions' scores need not mean the same
        cases, categories = cases.with_columns(version=pl.col("model_version").fill_null("")), ["version"]
    matcher = Matcher(cases, numbers, categories, [f"s{index}" for index in range(len(design.strata))])
    lineups = {}
    for index, attribute in enumerate(design.attributes):
        if lineup := _lineup(cases, f"g{index}", attribute, design.min_group):
            lineups[attribute] = lineup
        else:
            least = counted(max(design.min_group, 1), "case")
            notes.append(f"{quoted(attribute.name)} has no pairs: it lacks a reference group of {least} or more.")
    notes += [f"{quoted(own.name)} has no pairs: its groups are known only by probability." for own in design.probable]
    if not lineups:
        return Pairs(None, tuple(notes))
    quota = max(MOST_TRIED // max(2 * sum(len(own.members) for own in lineups.values()), 1), 1)
    found = [_named(matcher.match(lineup, quota), own, lineup) for own, lineup in lineups.items()]
    rows = pl.concat(found).sort(
        "marginal", "distance", "lead", "refused", descending=[True, False, True, False], maintain_order=True
    )
    if blank := int((~matcher.complete).sum()):
        notes.append(f"A blank matches nothing, which leaves out {counted(blank, 'case')}.")
    if matcher.cut_short:
        notes.append(f"Only the {quota:,} strongest refused cases were tried for each group and direction.")
    told = (_extent(cases), _likeness(traits, matcher.deviations), *notes)
    return Pairs(_with_cases(rows, cases, design, traits), told)


def _traits(selected: Selected) -> Iterator[_Trait]:
    for index, stratum in enumerate(selected.design.strata):
        yield _Trait(stratum.name, f"s{index}", stratum.groups)
    for index, factor in enumerate(selected.factors):
        if factor.value:
            yield _Trait(factor.name, f"x{index}", factor.categories if factor.codes else None)


def _read_cases(warehouse: Warehouse, design: Design, traits: list[_Trait]) -> pl.DataFrame:
    """An unknown category is blank."""
    shared = ["model", "model_score", "model_version", "unit", "override_reason", "weight"]
    cases = sql.select(
        warehouse.con,
        "proposals/pairs/cases",
        {"most": MOST_CASES},
        favourable=design.favourables,
        subject=design.leading_subject,
        stages={design.subjects[stage.subject]: stage.subject for stage in design.stages},
        columns=[*shared, *(f"g{index}" for index in range(len(design.attributes))), *(own.column for own in traits)],
        repeats=design.cases_repeat,
        keyed=warehouse.settings.keyed_ids,
        too_many=sql.count(warehouse.con, "judgements") > MOST_CASES,
    )
    return cases.with_columns(
        pl.col(own.column).replace(own.categories.index(UNKNOWN), None)
        for own in traits
        if own.categories and UNKNOWN in own.categories
    )


def _lineup(cases: pl.DataFrame, column: str, attribute: Attribute, min_group: int) -> Lineup | None:
    """The reference is the one declared, else the largest known group. The smallest group chooses first."""
    names = attribute.groups
    sizes = cases.drop_nulls(column).group_by(column).agg(pl.len(), pl.col("weight").fill_null(1))
    ranked = sorted(
        (-weights.sum(), fold(names[code]), code, n)
        for code, n, weights in zip(*sizes.get_columns(), strict=True)
        if names[code] != UNKNOWN
    )
    for _, name, code, n in ranked:
        if n >= min_group and (attribute.reference is None or name == fold(attribute.reference)):
            return Lineup(column, code, [other for _, _, other, _ in reversed(ranked) if other != code])
    return None


def _named(matches: pl.DataFrame, attribute: Attribute, lineup: Lineup) -> pl.DataFrame:
    return matches.with_columns(
        attribute=pl.lit(attribute.name),
        group=_names(matches["group"], attribute.groups),
        reference=pl.lit(attribute.groups[lineup.reference]),
    )


def _names(codes: pl.Series, names: tuple[str, ...]) -> pl.Series:
    return pl.Series(names, dtype=pl.String).gather(codes.cast(pl.UInt32))


def _with_cases(rows: pl.DataFrame, cases: pl.DataFrame, design: Design, traits: list[_Trait]) -> pl.DataFrame:
    forward, facts = rows["direction"] == MEMBER_REFUSED, {}
    for side, is_member in zip(SIDES, (forward, ~forward), strict=True):
        own = cases[rows[side]]
        facts[side] = {
            "case_id": own["case_id"],
            "group": rows["group"].zip_with(is_member, rows["reference"]),
            "day": own["day"],
            "unit": own["unit"],
            "decision": _names(own["decision"], design.classes),
            "decided_by": own["decided_by"],
            "model": _names(own["model"], design.classes),
            "model_score": own["model_score"],
            "override_reason": own["override_reason"],
        } | {
            FACTOR + one.name: own[one.column] if one.categories is None else _names(own[one.column], one.categories)
            for one in traits
        }
    named = zip(rows["attribute"], *(facts[side]["case_id"] for side in SIDES), strict=True)
    codes = ["p" + hashlib.sha256(json.dumps(own).encode()).hexdigest()[:12] for own in named]
    return pl.DataFrame(
        {
            "pair": pl.Series(codes, dtype=pl.String),
            **rows.select("attribute", "group", "reference", "direction").to_dict(),
            **{f"{side}_{name}": facts[side][name] for name in facts[SIDES[0]] for side in SIDES},
            "distance": rows["distance"].round(4),
            "marginal": rows["marginal"],
        }
    ).with_columns(matched_on=pl.lit(" & ".join(own.name for own in traits) or "the model's score alone"))


def _extent(cases: pl.DataFrame) -> str:
    first, last = cases.select(first=pl.col("day").min(), last=pl.col("day").max()).row(0)
    days = f" decided from {first} to {last}" if first else ""
    limit = ", which is the most that are matched" * (len(cases) >= MOST_CASES)
    return f"The pairs come from {counted(len(cases), 'case')}{days}{limit}."


def _likeness(traits: list[_Trait], deviations: Mapping[str, float]) -> str:
    reach = {column: plain(float(f"{CALIPER * deviation:.3g}")) for column, deviation in deviations.items()}
    if not traits:
        return (
            f"They are alike in the model's score alone, to within {reach['model_score']}. The score may itself treat "
            "groups differently. List what a decision may rightly depend on under `factors` or `strata`."
        )
    alike = [own.name + (f" to within {reach[own.column]}" if own.column in reach else "") for own in traits]
    return f"They are alike in {listed(alike, most=len(alike))}, and may differ in anything else."
