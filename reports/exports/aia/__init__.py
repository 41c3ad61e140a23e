"""The general algorithmic impact assessment."""

from empath_audit.reports.exports.filing import Export

EXPORT = Export()
