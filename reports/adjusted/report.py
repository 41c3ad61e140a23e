from empath_audit.reports.adjusted import section
from empath_audit.reports.seam import Report

#: Its findings are told with those on fairness, since a raw gap and an adjusted one are one story.
REPORT = Report([section.section], left_out=(section.TITLE, section.WHAT), of_classes=True, question="fairness")
