"""The four questions that an audit answers. Every finding belongs to one."""

from typing import Literal

Question = Literal["fairness", "accuracy", "oversight", "log"]

QUESTIONS: dict[Question, str] = {
    "fairness": "Is anyone treated worse?",
    "accuracy": "Who is right when they disagree?",
    "oversight": "Does human oversight help?",
    "log": "Can this log be trusted?",
}
