"""Keeps out everyone but the user: other people on this machine, and other sites in the browser."""

import base64
import hashlib
import re
import secrets

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
# Any port will do, so that the page works through an SSH tunnel. A site that points its own name
# at this machine is known by that name.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


class Guard:
    """Passes on only the requests that have the token, and that come from the page itself."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.token = app, secrets.token_urlsafe(24)
        self._tickets: set[str] = set()

    def ticket(self) -> str:
        """Return a token that works once. Others can read the command that opens the browser."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await (self._answer(Request(scope)) or self.app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        host, token = request.headers.get("host", ""), request.query_params.get("token", "")
        origin = request.headers.get("origin", f"http://{host}")
        if _OWN_HOST.fullmatch(host) and origin == f"http://{host}":
            if secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
                return None
            if token in self._tickets:
                self._tickets.remove(token)
                return RedirectResponse(f"/?token={self.token}")
        return PlainTextResponse("Open the whole address that `logcov label` printed.", 403)


def content_policy(page: str) -> str:
    """Return the Content-Security-Policy that allows only the page's own script and style."""

    def digest(pattern: str) -> str:
        (text,) = re.findall(pattern, page, re.DOTALL)
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    script, style = digest('<script type="module">(.*?)</script>'), digest("<style>(.*?)</style>")
    return (
        f"default-src 'none'; script-src {script}; style-src {style}; connect-src 'self'; "
        "media-src blob:; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
