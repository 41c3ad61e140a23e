"""How often a judge passes what the reference fails, or the reverse, in part of a log."""

from math import nan

from empath_audit.analyses.leniency.trend import JudgedCells
from empath_audit.stats.arrays import Mask


def error_rate(cells: JudgedCells, part: Mask, *, false_pass: bool) -> tuple[float, float, int]:
    """The rate, the independent cases that it is worth, and the labels that it is a share of.

    Within the part, the labels of each verdict stand for all cases with that verdict. So the rate is right however the
    labels were drawn, and it is NaN if a verdict has none.
    """
    of_class = 1 - cells.truth if false_pass else cells.truth
    found, padded, variance, labels = [], [], 0.0, 0.0
    for verdict in (false_pass, not false_pass):
        among = part & (cells.judge == verdict)
        seen, cases = among & cells.labelled, float(cells.n[among].sum())
        weights = cells.stands_for[seen]
        if cases and not seen.any():
            return nan, nan, 0
        share = float((weights * of_class[seen]).sum() / weights.sum()) if cases else 0.0
        size = float(weights.sum() ** 2 / (weights**2 / cells.n[seen]).sum()) if cases else 0.0
        labels += float((cells.n * of_class)[seen].sum())
        # Half a case more of each kind keeps the variance of the log odds finite.
        steady = (share * size + 0.5) / (size + 1)
        found.append(cases * share)
        padded.append((cases + 1) * steady)
        variance += (1 - steady) / (steady * (size + 1)) + 1 / (cases + 1)
    if not sum(found):
        return nan, nan, 0
    rate = padded[0] / sum(padded)
    return found[0] / sum(found), 1 / (variance * rate * (1 - rate)), round(labels)
