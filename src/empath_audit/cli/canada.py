"""empath canada-score"""

import argparse
import json
from dataclasses import asdict

from empath_audit.cli import terminal
from empath_audit.prose import counted, listed
from empath_audit.reports.exports.canada.questionnaire import read_questionnaire
from empath_audit.reports.exports.canada.scoring import read_form


def score(arguments: argparse.Namespace) -> None:
    form = read_form(arguments.answers, read_questionnaire(arguments.questionnaire))
    if stale := form.stale:
        terminal.complain(f"Not scored: {counted(len(stale), 'answer')} to hidden questions ({listed(stale)}).")
    if unanswered := form.unanswered:
        terminal.complain(
            f"The level is provisional: {counted(len(unanswered), 'question')} unanswered ({listed(unanswered)})."
        )
    terminal.show(json.dumps(asdict(form.scores)))
