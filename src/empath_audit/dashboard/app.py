"""Every address of the dashboard, behind one guard."""

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.routing import Route

from empath_audit.dashboard import figures, findings, overview, pairs, proposals, reviewing, revisions, sheets
from empath_audit.dashboard.guard import UPLOAD_PATH, Guard
from empath_audit.dashboard.pages import problem
from empath_audit.errors import EmpathError
from empath_audit.settings.model import Settings


def server(settings: Settings, token: str, host: str, port: int) -> uvicorn.Server:
    """It logs no request, since the first one holds the token."""
    app = Starlette(
        routes=[
            Route("/", overview.show),
            Route("/figures", figures.show),
            Route("/findings", findings.show_all),
            Route("/findings/{id}", findings.show),
            Route("/findings/{id}", findings.add_entry, methods=["POST"]),
            Route("/revisions", revisions.show),
            Route("/published/{period}/{revision}/{name}", revisions.published),
            Route("/validation", revisions.validation),
            Route("/proposals", proposals.show_all),
            Route("/proposals/{kind}", proposals.show),
            Route("/proposals/{kind}", proposals.decide, methods=["POST"]),
            Route("/review", reviewing.show_queue),
            Route("/review", reviewing.start, methods=["POST"]),
            Route("/review/download", sheets.download, methods=["POST"]),
            Route(UPLOAD_PATH, sheets.upload, methods=["POST"]),
            Route("/review/{item}", reviewing.show_case),
            Route("/review/{item}", reviewing.give_verdict, methods=["POST"]),
            Route("/pairs", pairs.show_all),
            Route("/pairs", pairs.download, methods=["POST"]),
            Route("/pairs/read", pairs.show_readings),
            Route("/pairs/{pair}", pairs.show),
            Route("/pairs/{pair}", pairs.record, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, token=token, host=host, port=port)],
        exception_handlers={EmpathError: problem, HTTPException: problem},
    )
    app.state.settings = settings
    config = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, proxy_headers=False, ws="none", lifespan="off"
    )
    return uvicorn.Server(config)
