"""New York City's Local Law 144."""

from empath_audit.reports.exports.filing import Export
from empath_audit.reports.exports.nyc.counts import PeopleCounts
from empath_audit.reports.exports.nyc.questions import NycDeclarations

EXPORT = Export(NycDeclarations, PeopleCounts())
