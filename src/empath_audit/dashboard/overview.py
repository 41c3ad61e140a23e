"""The first page: open alerts, a period's findings, and trends."""

from starlette.requests import Request
from starlette.responses import Response

from empath_audit.dashboard.pages import chosen_period, page, settings_of
from empath_audit.dashboard.trends import trends
from empath_audit.monitoring.alerts import LABELS
from empath_audit.monitoring.status import read_findings, read_status
from empath_audit.reports.finding import Finding


def show(request: Request) -> Response:
    settings = settings_of(request)
    status = read_status(settings)
    period = chosen_period(request, status["periods"])
    findings = read_findings(settings).get(period["period"], []) if period else []
    opened = [alert | {"label": LABELS[alert["kind"]]} for alert in status["alerts"] if not alert["resolved_on"]]
    return page(
        request,
        "overview",
        status=status,
        period=period,
        alerts=sorted(opened, key=lambda alert: alert["fired_on"], reverse=True),
        findings=[Finding(**finding) for finding in findings],
        trends=trends(settings),
    )
