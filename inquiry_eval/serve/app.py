"""The web application: the page, its routes and MCP, behind one set of checks."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import anyio
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inquiry_eval import limits
from inquiry_eval.chat.reading.plain_text import storable
from inquiry_eval.errors import InquiryError
from inquiry_eval.serve.browser import routes
from inquiry_eval.serve.door import Door
from inquiry_eval.serve.logs import Logbook
from inquiry_eval.serve.room import Room

logger = logging.getLogger(__name__)

HAS_MCP = any(one.version.startswith("2.") for one in distributions(name="mcp"))
NO_MCP = "Agents need the extra `mcp`: pip install 'inquiry-eval[mcp]'"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(room: Room, door: Door, arguments: Mapping[str, Any]) -> FastAPI:
    """The application for one room. `arguments` are the task's, for the logs."""
    logbook, agents = Logbook(room, arguments), None

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(logbook.catch_up, is_closing=True)
            if agents:
                await stack.enter_async_context(agents.run())
            background = await stack.enter_async_context(anyio.create_task_group())
            background.start_soon(logbook.keep_up)
            yield
            background.cancel_scope.cancel()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.REQUEST_BYTES)
    app.add_middleware(_guarded, door=door)

    @app.exception_handler(InquiryError)
    async def refuse(request: Request, error: InquiryError) -> Response:
        return _refusal(str(error), 400)

    @app.exception_handler(OSError)
    async def apologise(request: Request, error: OSError) -> Response:
        logger.error("A step could not be stored: %s", error)
        return _refusal("The server could not store that. Tell whoever runs it.", 503)

    @app.exception_handler(RequestValidationError)
    async def refuse_form(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _refusal(f"{first['loc'][-1]}: {first['msg']}.", 400)

    app.include_router(routes(room, door))
    if HAS_MCP:
        from mcp.server.streamable_http_manager import StreamableHTTPASGIApp

        from inquiry_eval.serve.agents import mcp_server

        agents = mcp_server(room, door)
        app.router.add_route("/mcp", StreamableHTTPASGIApp(agents))  # type: ignore[arg-type]
    else:
        app.router.add_route("/mcp", lambda request: _refusal(NO_MCP, 501), ["GET", "POST"])
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return app


def _guarded(app: ASGIApp, door: Door) -> ASGIApp:
    """Refuses what the door does not admit, and adds our headers to the rest."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = app
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if not door.admits(headers.get("host", ""), headers.get("origin")):
                answer = _refusal(
                    "This server does not answer to that Host or Origin. See --allow-host.", 403
                )
        await answer(scope, receive, send_with_headers)

    return guard


def _refusal(why: str, status: int) -> Response:
    return JSONResponse({"detail": storable(why)}, status)
