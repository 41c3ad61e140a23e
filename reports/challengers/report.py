from empath_audit.reports.challengers import findings, section
from empath_audit.reports.seam import Report

# Not under "Is anyone treated worse?": a challenger treats nobody, and must never be that question's answer.
REPORT = Report([section.section], [findings.find], question="accuracy")
