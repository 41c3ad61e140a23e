"""Texts are scored once, as they are loaded, and counted by band of tone."""

from empath_audit.analyses.seam import Analysis, Derived
from empath_audit.analyses.tone.definitions import METRICS
from empath_audit.analyses.tone.figures import ToneCounts, count_tone, tone_figures
from empath_audit.analyses.tone.scoring import score_texts

ANALYSIS = Analysis[ToneCounts](
    "tone",
    METRICS,
    prepare=lambda warehouse, staged: score_texts(warehouse, staged=staged),
    count=lambda window: count_tone(window.con, window.design, window.counts),
    derive=lambda shared, counted: Derived(tone_figures(shared.design, counted)),
    by_model="reweighted",
)
