from empath_audit.analyses.toy.analysis import Sureness
from empath_audit.reports.blocks import Section, Text, listing
from empath_audit.reports.finding import Finding
from empath_audit.reports.seam import Report


def section(evidence):
    figures = [evidence.figures.get("both_refuse", "pair"), evidence.figures.get("sure_rate", "model")]
    detail = evidence.results.detail(Sureness)
    told = [Text(f"The toy saw {detail.scored} scores.")] if detail else []
    return Section("toy", "A toy", [listing("Toy figures", [(figure, "") for figure in figures]), *told])


def find(evidence):
    both = evidence.figures.get("both_refuse", "pair")
    return [Finding("note", "Both refuse at times", f"It is {both.stated}.", "Nothing.", "toy")] if both.low > 0 else []


REPORT = Report([section], [find], left_out=("A toy", "the toy's figures"))
