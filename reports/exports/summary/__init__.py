"""The report's first page, for a committee."""

from empath_audit.reports.exports.filing import Export

EXPORT = Export()
