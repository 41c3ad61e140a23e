"""What every request must pass: the Host header, the access token and, for a form, its size and CSRF token."""

import ipaddress
import secrets
import sys
from email import message_from_bytes, policy
from urllib.parse import parse_qsl, urlsplit

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp

LARGEST_FORM = 16_384  # bytes
UPLOAD_PATH, LARGEST_UPLOAD = "/review/upload", 10_000_000

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard(BaseHTTPMiddleware):
    """A request that passes has `csrf` in its state, and `form` and `files` if it was posted."""

    def __init__(self, app: ASGIApp, token: str, host: str, port: int) -> None:
        super().__init__(app)
        self._token, self._csrf = token, secrets.token_urlsafe(32)
        self._names = {"localhost", host.lower()}
        self._cookie = f"empath-token-{port}"  # browsers share a host's cookies between its ports

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        try:
            response = await self._answer(request) or _never_restored(await call_next(request))
        except Exception as error:  # its text may quote a case, so only its kind is told
            cause = error.strerror if isinstance(error, OSError) else type(error).__name__
            message = f"The page could not be made ({cause}). Reload it; if it fails again, check the workspace."
            print(f"empath: {message}", file=sys.stderr)
            response = PlainTextResponse(message, 500)
        response.headers.update(_HEADERS)
        return response

    async def _answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        if not self._is_ours(request.headers.get("host", "")):
            return PlainTextResponse("Unknown host. Use the address that `empath dashboard` printed.", 400)
        if request.method == "GET" and _same(request.query_params.get("token"), self._token):
            response = RedirectResponse("/", 303)  # which takes the token out of the address bar
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
            return response
        if not _same(request.cookies.get(self._cookie), self._token):
            return PlainTextResponse("No access. Open the whole address that `empath dashboard` last printed.", 403)
        request.state.csrf = self._csrf
        return None if request.method in ("GET", "HEAD") else await self._take_form(request)

    async def _take_form(self, request: Request) -> Response | None:
        is_upload, body = request.scope["path"] == UPLOAD_PATH, bytearray()
        async for chunk in request.stream():
            if len(body) <= LARGEST_UPLOAD + LARGEST_FORM:  # the rest is read and dropped, or no answer would be shown
                body += chunk
            if not is_upload and len(body) > LARGEST_FORM:
                return PlainTextResponse("The form is too large. Nothing was saved.", 413)
        if len(body) > LARGEST_UPLOAD + LARGEST_FORM:
            message = f"The file is larger than {LARGEST_UPLOAD // 10**6} MB. Nothing was saved. Go back, and choose "
            return PlainTextResponse(message + "the review sheet, or import it with `empath review --in`.", 413)
        if is_upload:
            request.state.form, request.state.files = _parts(request.headers.get("content-type", ""), bytes(body))
        else:
            request.state.form, request.state.files = dict(parse_qsl(body.decode(errors="replace"))), {}
        if not _same(request.state.form.get("csrf"), self._csrf):
            return PlainTextResponse("Nothing was saved: the form is out of date. Go back and reload the page.", 403)
        return None

    def _is_ours(self, header: str) -> bool:
        """Another site can point its own name at this machine, but cannot make a browser send a bare address."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
            return name in self._names or ipaddress.ip_address(name) is not None
        except ValueError:
            return False


def _parts(content_type: str, body: bytes) -> tuple[dict[str, str], dict[str, tuple[str, bytes]]]:
    """A multipart form's fields, and its files with their names."""
    message = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body, policy=policy.HTTP)
    fields, files = {}, {}
    for part in message.iter_parts():
        name, content = str(part.get_param("name", header="content-disposition")), part.get_payload(decode=True)
        if isinstance(content, bytes) and (filename := part.get_filename()):
            files[name] = filename, content
        elif isinstance(content, bytes):
            fields[name] = content.decode(errors="replace")
    return fields, files


def _never_restored(response: Response) -> Response:
    """Despite `no-store`, Chromium's Back brings a page back as it was left, unless a cookie has changed since. Its
    selector would then show the next page's choice above its own table."""
    response.set_cookie("empath-page", secrets.token_hex(8), httponly=True, samesite="lax")
    return response


def _same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())
