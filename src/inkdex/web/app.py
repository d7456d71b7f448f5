"""Puts the routes, the pages and the guard together."""

import base64
import hashlib
import mimetypes
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib import metadata
from pathlib import Path
from threading import Thread

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from inkdex import InkdexError
from inkdex.web.access import Access, Guard
from inkdex.web.routes import background, library, marks, names
from inkdex.web.service import Service, Settings, answer
from inkdex.web.uploads import MOST_TEXT, status_of

STATIC = Path(__file__).with_name("static")
VIEWS = ("", "search", "library", "discover", "names", "review", "verify", "sort", "check")
# Windows takes these from its registry, where other programs change them.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'; script-src 'self'"
)


def create_app(settings: Settings, access: Access) -> Guard:
    service = Service(settings, access)
    service.archive.index([])  # makes an index that is missing, and updates an old one

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        (warming := Thread(target=_warm_up, args=(service,))).start()
        yield
        warming.join()
        service.jobs.close()
        service.archive.close()

    app = FastAPI(
        title="inkdex",
        version=metadata.version("inkdex"),
        summary="Find, name and sort scanned documents by their logos, signatures and stamps.",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        max_body_size=MOST_TEXT,
        exception_handlers=dict.fromkeys(
            (InkdexError, HTTPException, RequestValidationError), _explain
        ),
    )
    app.state.service = service
    for routes in (marks, library, names, background):
        app.include_router(routes.router, prefix="/api")
    shell = _page((STATIC / "index.html").read_text("utf-8"))
    for view in (*VIEWS, "docs", "files/{file}/pages/{page}"):
        app.add_route(f"/{view}", shell, include_in_schema=False)
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))
    return Guard(app, access)


def _page(html: str) -> Callable[[Request], Awaitable[Response]]:
    """A page that may run its own scripts and no others."""
    scripts = re.findall(r"<script[^>]*>([^<]+)</script>", html)
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()) for script in scripts)
    policy = POLICY + "".join(f" 'sha256-{digest.decode()}'" for digest in hashes)

    async def send(_: Request) -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    return send


async def _explain(_: Request, error: Exception) -> Response:
    """Every refusal is a status and one sentence."""
    if isinstance(error, InkdexError):
        return answer({"detail": str(error)}, status_of(error))
    if isinstance(error, HTTPException):
        return answer({"detail": error.detail}, error.status_code)
    assert isinstance(error, RequestValidationError)
    faults = (f"{'.'.join(map(str, e['loc'][1:]))}: {e['msg']}" for e in error.errors()[:5])
    return answer({"detail": "; ".join(faults)}, 422)


def _warm_up(service: Service) -> None:
    """Start the decoders and load the networks, so that the first search need not."""
    with suppress(InkdexError):
        service.archive.render(STATIC / "icon.png")
        service.archive.search(STATIC / "icon.png", top=1)
