"""Material for a bias audit under New York City Local Law 144: the rule's tables, and every choice behind them."""

from dataclasses import replace

import polars as pl

from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.prose import plain, quoted
from empath_audit.reports.blocks import Block, Omission, Points, Section, Table, Text, count, words
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.nyc.categories import Matched, match
from empath_audit.reports.exports.nyc.counts import TOTALS, PeopleCounts, selections
from empath_audit.reports.exports.nyc.questions import NycDeclarations
from empath_audit.reports.exports.nyc.tables import WHOSE, tables
from empath_audit.reports.exports.parts import SIGN_OFF, Parts

_ATTRIBUTES = {"sex": "sex", "race": "race/ethnicity"}
_TOTALS = {
    "judgements": "Rows with a decision or score",
    "people": "People in those rows",
    "differing": "Of them, people whose rows differ in that decision or score",
    "contradictory": "Of them, people whose rows differ in category",
    "not assessed": "People left out for having no decision or score",
}


def build(dossier: Dossier) -> Filing:
    counts, design, declared = dossier.own_counts, dossier.content.design, dossier.declarations.section(NycDeclarations)
    assert counts is not None
    if dossier.audience == "public":  # a rare group's name can point to a person, and the rule does not need it
        design = replace(design, attributes=tuple(replace(each, groups=()) for each in design.attributes))
    figures, matched = PeopleCounts().figures(counts), match(design, declared)
    parts = Parts(dossier)
    sections = [_scope(parts, counts, matched), _declarations(parts, declared)]
    for index, own in enumerate(counts["selected_as"].drop_nulls().unique(maintain_order=True)):
        shown = tables(counts.filter(selected_as=own), figures.filter(construct=own))
        title = f"Selection rates: {quoted(own)}"
        sections.append(Section(f"selection-{index}", title, [Text(_selection(design, own)), *shown]))
    sections += [_scoring(design, counts, figures), _method(design, declared, counts, matched)]
    sections.append(Section("rows", "Row accounting", parts.rows()))
    return Filing(
        "Material for a bias audit",
        "New York City Local Law 144 of 2021, and 6 RCNY 5-300 to 5-304",
        sections,
        {"person_rule": _person(design, declared), "counts": counts.to_dicts(), "rates": figures.to_dicts()},
    )


def _scope(parts: Parts, counts: pl.DataFrame, matched: dict[str, Matched]) -> Section:
    design, accounting = parts.dossier.content.design, parts.dossier.content.accounting
    blocks: list[Block] = [
        Text(
            "This is material for an auditor, not the bias audit itself. That needs an auditor who had no part in "
            "using, developing or distributing the tool, and has no job with or financial interest in the employer or "
            "the vendor. The rule sets no pass mark, and no ratio here shows that the law is met.",
            caution=True,
        ),
        Text(_whose(design), caution="model" not in design.deciders and "model" not in design.scores),
        Text(
            "The rule demands the count of every category, however small, so nothing in these tables is withheld for "
            "any audience. A small count can point to a person: weigh that before you publish."
        ),
    ]
    if accounting.rows.quarantined != 0 or any(item.status == "blocked" for item in accounting.inputs):
        text = "Anyone whose rows were quarantined as unusable is missing from these tables. See the row accounting."
        if accounting.rows.quarantined is None:
            text = "If any rows were quarantined as unusable, these tables lack them. Their number is withheld."
        blocks.append(Text(text, caution=True))
    if counts.filter(table=TOTALS, category="contradictory")["n"].sum():
        text = "Some people have two different categories in the log, and count as unknown. Check who is one person."
        blocks.append(Text(text, caution=True))
    blocks += [Text(warning, caution=True) for warning in accounting.warnings]
    for key, name in _ATTRIBUTES.items():
        if key not in matched:
            remedy = f"List it under `groups` in the settings, and name it as `nyc.{key}` in the declarations."
            blocks.append(
                Omission(f"rates by {name}", "The audit has no such attribute, so it is unknown for everyone.", remedy)
            )
            blocks += parts.declared(f"nyc.{key}")
    return Section("scope", "What this is", blocks)


def _whose(design: Design) -> str:
    if "model" in design.deciders:
        beside = " The final human decision stands beside them, as “Human rate” and “Human ratio”."
        return "The decisions audited are the tool's own." + beside * ("human" in design.deciders)
    if "model" in design.scores:
        selection = " The selection rates are those of the final human decision."
        return "The tool gives scores, and those are audited." + selection * ("human" in design.deciders)
    return (
        "The log holds no output of the tool. These are the final human decisions, which do not audit the tool itself."
    )


def _declarations(parts: Parts, declared: NycDeclarations) -> Section:
    keys = ["auditor", "audit_date", "distribution_date", "data_source"] + ["exclusion_reason"] * declared.exclude_small
    blocks = parts.declared(*(f"nyc.{key}" for key in keys), "organisation", *SIGN_OFF)
    duties = (
        ("Age.", "The audit must be no more than a year old whenever the tool is used."),
        ("Posting.", "Its summary stays public until six months after the tool's last use."),
        ("Notice.", "Candidates are told ten business days before the tool is used."),
    )
    return Section("declarations", "Declarations", [*blocks, Points("What the law also asks", duties)])


def _selection(design: Design, name: str) -> str:
    classes = selections(design)[name]
    text = f"A selection rate is the share of a category's applicants who were given {design.sides(classes)[0]}."
    if classes == design.favourables:
        return f"{text} An impact ratio is that rate over the highest in its table."
    if classes[0] in design.favourables:
        return f"{text} It is one of several favourable classes, so a low impact ratio need not be a disadvantage."
    return f"{text} This class is not declared favourable, so a low impact ratio need not be a disadvantage."


def _scoring(design: Design, counts: pl.DataFrame, figures: pl.DataFrame) -> Section:
    scored, title = counts.filter(measure="scoring"), "Scoring rates"
    if scored.is_empty() or (median := scored["median"][0]) is None:
        omission = Omission(
            "scoring rates", "The log holds no score of the tool.", "If it gives one, map `columns.score`."
        )
        return Section("scoring", title, [omission])
    text = f"A scoring rate is the share of a category's applicants who scored above the median, {plain(median)}."
    blocks: list[Block] = [Text(text)]
    if design.positive is not None and design.positive not in design.favourables:
        text = (
            f"A higher score points to {quoted(design.classes[design.positive])}, which is not declared favourable. "
            "The rule's arithmetic is kept, so the highest rate may be the worst treatment, not the best."
        )
        blocks.append(Text(text, caution=True))
    return Section("scoring", title, [*blocks, *tables(scored, figures.filter(pl.col("construct").is_null()))])


def _person(design: Design, declared: NycDeclarations) -> str:
    if declared.person:
        return f"Cases are one person if the declared pattern, {declared.person}, catches the same part of their ids."
    several = ", however many people judged it" * design.cases_repeat
    return f"Each case is one person{several}. Someone who appears under two case ids is counted twice."


def _method(design: Design, declared: NycDeclarations, counts: pl.DataFrame, matched: dict[str, Matched]) -> Section:
    small = (
        "A category under 2% of all people assessed, those of unknown category included, keeps its counts and rate. "
        "It has no impact ratio, and others are not measured against it."
        if declared.exclude_small
        else "None is excluded, and there is no minimum size: a category of one person can set the highest rate."
    )
    choices = (
        ("A person.", _person(design, declared)),
        (
            "Several rows.",
            "A person counts as given a class if any of their rows gives it, and has their highest score.",
        ),
        ("Blanks.", "A person with no decision or score was not assessed, and is left out of that measure."),
        (
            "Unknowns.",
            "No category is imputed. It is unknown if a person's rows give none, or give two different ones.",
        ),
        ("Races.", "Every race but Hispanic or Latino means people who are not Hispanic or Latino."),
        ("The median.", "It is that of all people scored, unknowns included. A score equal to it is not above it."),
        ("Small categories.", small),
        ("Ratios.", "They come from unrounded rates, and are undefined if the highest rate is zero."),
        (
            "Significance.",
            "The rule asks for no test. The ratios of one table have intervals that all hold together (MOVER, with "
            "Bonferroni's correction for every pair of categories). That is stricter than testing one pair, so a "
            "ratio that is not marked significant does not show equal treatment.",
        ),
    )
    totals = counts.filter(table=TOTALS).unique(["subject", "measure", "category"], keep="first", maintain_order=True)
    parts = totals.partition_by("subject", "measure", as_dict=True)
    heads = ["Tool's scores" if measure == "scoring" else f"By {WHOSE[str(subject)]}" for subject, measure in parts]
    rows = [
        [words(label), *(count(part.filter(category=name)["n"].item()) for part in parts.values())]
        for name, label in _TOTALS.items()
    ]
    groups = [
        [words(f"{own.name}: {group}"), words("Unknown" if category == UNKNOWN else category)]
        for own in matched.values()
        for group, category in own.categories.items()
    ]
    blocks: list[Block] = [
        Points("Choices that the rule leaves open", choices),
        Table("From rows to people", ["Count", *heads], rows),
    ]
    if groups:
        blocks.append(Table("From the log's groups to the rule's categories", ["In the log", "Category"], groups))
    return Section("method", "How people were counted", blocks)
