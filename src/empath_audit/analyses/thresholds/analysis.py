"""The study is no row of metrics.csv, and has its own file."""

from empath_audit.analyses.seam import Analysis
from empath_audit.analyses.thresholds.fit import study_thresholds
from empath_audit.analyses.thresholds.study import FILE, Estimate, GroupRate, Option, Study
from empath_audit.storage import json_bytes

ANALYSIS = Analysis[Study](
    "thresholds",
    count=lambda window: study_thresholds(
        window.con, window.settings, window.design.attributes, pending=window.design.outcomes_pending
    ),
    stored={
        "learning.thresholds_study.Estimate": Estimate,
        "thresholds.GroupRate": GroupRate,
        "learning.thresholds_study.Option": Option,
        "learning.thresholds_study.Study": Study,
    },
    file=(FILE, lambda study: json_bytes(study.figures())),
    all_texts=True,
)
