from empath_audit.analyses.seam import Analysis

ANALYSIS = Analysis[None]("maturity")
