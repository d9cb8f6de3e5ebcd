"""The page and its requests, on a port of this machine that no other machine can reach."""

import inspect
import socket
from collections.abc import Callable
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from logcov.app.answers import Answers, page
from logcov.app.guard import HOST, Guard, content_policy
from logcov.app.sitting import Sitting
from logcov.base.errors import LogcovError


def listen(port: int) -> socket.socket:
    """Take a port, or with 0 any free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise LogcovError(f"port {port} cannot be used: {error.strerror}") from None


class Server(uvicorn.Server):
    """Serves a sitting on `listener`. No request names a file, so no other file can be had."""

    def __init__(self, sitting: Sitting, listener: socket.socket) -> None:
        def home(request: Request) -> Response:
            text = page(sitting).encode(errors="replace").decode()
            return HTMLResponse(text, headers={"content-security-policy": content_policy(text)})

        methods = inspect.getmembers(Answers(sitting), inspect.ismethod)
        routes = [_route(name, method) for name, method in methods if not name.startswith("_")]
        self._guard, self._listener = Guard(Starlette(routes=[Route("/", home), *routes])), listener
        # With no access log, which would hold the token.
        options: dict[str, Any] = {
            "log_level": "error",
            "access_log": False,
            "proxy_headers": False,
        }
        super().__init__(uvicorn.Config(self._guard, ws="none", lifespan="off", **options))

    def address(self, once: bool = False) -> str:
        token = self._guard.ticket() if once else self._guard.token
        return f"http://{HOST}:{self._listener.getsockname()[1]}/?token={token}"

    def serve_forever(self) -> None:
        self.run([self._listener])


def _route(name: str, method: Callable[..., object]) -> Route:
    """A request's JSON is checked against the annotations of the method that answers it."""
    parameters = inspect.signature(method).parameters.values()
    arguments = msgspec.defstruct(name, [(each.name, each.annotation) for each in parameters])

    async def answer(request: Request) -> Response:
        try:
            given = msgspec.json.decode(await request.body(), type=arguments)
            result = await run_in_threadpool(method, *msgspec.structs.astuple(given))
        except (msgspec.DecodeError, LogcovError) as error:
            return PlainTextResponse(str(error).encode(errors="replace"), 400)
        return Response(msgspec.json.encode(result, enc_hook=float), media_type="application/json")

    return Route(f"/{name}", answer, methods=["POST"])
