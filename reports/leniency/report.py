from empath_audit.reports.seam import Report
REPORT = Report()
