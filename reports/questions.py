"""The questions that an audit answers. Every finding belongs to one.

A finding on a model judge takes `true_rate`, `stand_in`, `errs` or `drift`, through `Report.question` or its own field.
The first finding on each gives the first page's answer: its `answer` (else its title), its figure as the number, and
its picture. So a finder also gives a `clear` or `undecided` finding where it looked and found nothing.
"""

from typing import Literal

Question = Literal["fairness", "accuracy", "oversight", "log", "true_rate", "stand_in", "errs", "drift"]

#: Every audit answers these.
QUESTIONS: dict[Question, str] = {
    "fairness": "Is anyone treated worse?",
    "accuracy": "Who is right when they disagree?",
    "oversight": "Does human oversight help?",
    "log": "Can this log be trusted?",
}
#: The report on a model judge leads with these. In any other report, their findings count under `accuracy`.
JUDGE_QUESTIONS: dict[Question, str] = {
    "true_rate": "What is the true rate?",
    "stand_in": "Can the judge stand in?",
    "errs": "Where does it err?",
    "drift": "Has it drifted?",
}
ALL_QUESTIONS = QUESTIONS | JUDGE_QUESTIONS
