"""A toy export, as it would lie in reports/exports/toy/."""

from empath_audit.reports.exports.filing import Export
from empath_audit.settings.declarations import Answer, Questions, ask


class ToyDeclarations(Questions):
    key = "toy"
    note = "Only for --format toy."

    keeper: Answer = ask("Keeper of the toy", "Who looks after the toy?")


EXPORT = Export(ToyDeclarations)
