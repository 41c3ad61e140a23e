from empath_audit.reports.overrides import findings, others, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], [findings.find], afterwards=others.in_the_light_of_units, question="oversight")
