"""Canada's Algorithmic Impact Assessment."""

from empath_audit.reports.exports.canada.questions import CanadaDeclarations
from empath_audit.reports.exports.filing import Export

EXPORT = Export(CanadaDeclarations)
