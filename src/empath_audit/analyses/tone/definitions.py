"""The metrics of tone."""

from empath_audit.metrics.definition import Definition, gap, rate

METRICS = {
    "tone_scored": Definition(
        "Texts scored for tone",
        "Judgements whose text got a score / judgements with a text",
        "How much of the log the figures on tone describe. A text with too few known words gets no score.",
        "None",
        "share",
        observed_only=False,
    ),
    "tone_words_known": Definition(
        "Words known",
        "Words that the lexicon knows, or tokens that the classifier does / all of them, over judgements",
        "With the lexicon, a low share means that the texts are not in everyday English.",
        "None",
        "share",
        observed_only=False,
    ),
    "tone_decision_rate": rate(
        "Decisions by tone",
        "Favourable decisions (positive ones, if no class is favourable) / decisions, in a band of tone",
        "Whether decisions go with the tone of the case's text. It does not show that the tone caused them.",
        observed_only=False,
    ),
    "tone_error_rate": rate(
        "Errors by tone",
        "Decisions that differ from the outcome / decisions with a known outcome, in a band of tone",
        "Whether errors go with the tone of the case's text. Such cases may also be harder.",
    ),
    "tone_error_gap": gap("Error gap by tone", "error rate", "How far errors differ between bands of tone."),
}
