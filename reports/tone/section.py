"""Decisions and errors by the tone of a case's text."""

from empath_audit.analyses.tone.figures import ATTRIBUTE, BANDS, EDGES
from empath_audit.prose import capital, quoted
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Text, grid
from empath_audit.reports.blocks.omissions import lacking, no_rows
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.disparities import people
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.referred import on_referred
from empath_audit.warehouse.tone import MAX_CHARACTERS

KEY = "tone"

#: With a smaller share of texts scored, the findings say so.
ENOUGH_SCORED = 0.8
MATERIAL_GAP = 0.01

_WHAT = "the tone of case text"
_NOT_EMOTION = (
    "This is the wording of the case's own text, such as an applicant's message. It is never an inference of a "
    "worker's or a student's emotions, and a reviewer's rationale is never scored."
)


def section(evidence: Evidence) -> Section | None:
    design = evidence.design
    if evidence.content.protected or (design.ratings and not (evidence.at_cutoff and design.tone is not None)):
        return None
    blocks: list[Block]
    if evidence.design.tone is None:
        remedy = "Set `columns.text`, and add `tone` to `scope.analyses`."
        blocks = [Omission(_WHAT, "It is off unless the settings name a text and allow it to be scored.", remedy)]
    elif not evidence.figures.has("tone_scored", "pair", ATTRIBUTE):
        blocks = [no_rows(_WHAT, "a text")]
    else:
        scored = evidence.figures.get("tone_scored", "pair", ATTRIBUTE)
        blocks = [Text(_NOT_EMOTION), Text(_coverage(evidence), caution=scored.point < ENOUGH_SCORED)]
        if {"tone_decision_rate", "tone_error_rate"} & evidence.figures.metrics:
            blocks += [_chart(evidence)] if scored.events else []
        elif omission := lacking(evidence, "decisions by tone", "decision", "favourable"):
            blocks.append(omission)
    return Section(KEY, "Tone of case text", blocks)


def _coverage(evidence: Evidence) -> str:
    scored, known = (evidence.figures.get(metric, "pair", ATTRIBUTE) for metric in ("tone_scored", "tone_words_known"))
    counted = f"{scored.events:,} of the {scored.n:,} judgements with a text got a score ({scored.text})."
    if model := evidence.design.tone:
        return (
            f"The classifier {quoted(model)} read the start of each text. {counted} It scores any language that it "
            "can spell, so check that it was trained on yours."
        )
    return (
        f"VADER, a lexicon of English, read up to {MAX_CHARACTERS:,} characters of each text and knew "
        f"{known.text if known.known else 'none'} of the words. {counted} A text with too few known words, as in "
        "another language, gets no score and is not taken for neutral."
    )


def _chart(evidence: Evidence) -> Chart:
    figures, subjects = evidence.figures, evidence.deciders
    unscored = figures.get("tone_scored", "pair", ATTRIBUTE).point < 1
    labels = dict(zip(BANDS, [*map(capital, BANDS[:-1]), *["Not scored"] * unscored], strict=False))
    titles = {
        "tone_decision_rate": f"Chose {evidence.favourable or evidence.positive}",
        "tone_error_rate": "Decided wrongly",
    }
    panels, tables = [], []
    for metric, title in titles.items():
        if metric in figures.metrics:
            by_band = figures.table([(metric, subject) for subject in subjects], ATTRIBUTE, list(labels))
            rows = [(labels[band], row) for band, row in by_band]
            panels.append(interval_panel(title, rows))
            tables.append(grid(f"{title}, by tone", ["Tone", *(evidence.label(subject) for subject in subjects)], rows))
    return Chart(
        "Decisions and errors by tone",
        f"Cases in bands of tone, on a scale from −1 to 1. Neutral is within {EDGES['mild']} of 0, and “very” starts "
        f"at {EDGES['strong']} from it.",
        "Cases with an angry or distressed text may differ in other ways, so this is an association, even "
        "where only people's markers move with the tone."
        + " People's are on referred cases only, so do not compare them with the model's."
        * evidence.design.automatic,
        "Read some cases from the band that stands out. A score misses irony, and can misjudge a dialect.",
        panels,
        tables,
    )


def find(evidence: Evidence) -> list[Finding]:
    """At most one on coverage, and one on errors."""
    found, figures = [], evidence.figures
    scored = figures.get("tone_scored", "pair", ATTRIBUTE)
    if scored.point < ENOUGH_SCORED:
        sentence = f"Only {scored.text} of the texts got a score for tone; too few words of the others were known."
        action = "If they are in another language, name a classifier for it under `tone.model`."
        found.append(Finding("undecided", "Many texts could not be scored", sentence, action, KEY).on(scored))
    gaps = [figures.get("tone_error_gap", subject, ATTRIBUTE) for subject in evidence.deciders]
    if clear := [gap for gap in gaps if gap.low > MATERIAL_GAP]:
        gap = max(clear, key=lambda figure: figure.low)
        high, low = (
            figures.get("tone_error_rate", gap.subject, ATTRIBUTE, band) for band in (gap.high_group, gap.low_group)
        )
        who = capital(NAMES[gap.subject])
        sentence = (
            f"{who} decided wrongly in {high.text} of cases with a {high.group} text and {low.text} of those with a "
            f"{low.group} one, a gap of {gap.stated}. This is an association."
        )
        title, action = f"{who} erred more often with some tones of text", "Read some cases from the worse band."
        affected = people(evidence, gap.subject, gap.low * (high.n or 0))
        found += on_referred(
            evidence, [Finding("note", title, sentence, action, KEY, affected=affected, shared=True).on(gap)]
        )
    return found
