"""Its own question, and every overall figure."""

from empath_audit.reports.blocks import Section
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.parts import Parts


def build(dossier: Dossier) -> Filing:
    parts = Parts(dossier)
    figures = parts.figures("Overall figures", sorted(parts.evidence.figures.metrics))
    sections = [Section("keeper", "The keeper", parts.declared("toy.keeper")), Section("figures", "Figures", figures)]
    return Filing("Toy assessment", "No law asks for it", [*parts.opening(), *sections])
