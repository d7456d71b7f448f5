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
from inkdex.web.refusals import explain
from inkdex.web.routes import (
    checks,
    groups,
    indexing,
    jobs,
    library,
    marks,
    names,
    report,
    scans,
    sorting,
)
from inkdex.web.service import Service, Settings
from inkdex.web.uploads import MOST_TEXT

STATIC = Path(__file__).with_name("static")
VIEWS = (
    *("", "search", "library", "discover", "names", "review", "verify", "sort", "check"),
    *("report", "jobs", "docs", "files/{file}/pages/{page}", "uploads/{upload}/pages/{page}"),
    "jobs/{job}/documents/{number}/pages/{page}",
)
TASKS = {
    "index": indexing.TASK,
    "discover": groups.TASK,
    "sort": sorting.TASK,
    "verify": checks.TASK,
    "report": report.TASK,
}
# Windows takes these from its registry, where other programs change them.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'; script-src 'self'"
)


def create_app(settings: Settings, access: Access) -> Guard:
    service = Service(settings, access, TASKS)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        (warming := Thread(target=_warm_up, args=(service,))).start()
        yield
        warming.join()
        service.close()

    app = FastAPI(
        title="inkdex",
        version=metadata.version("inkdex"),
        summary="Find, name and sort scanned documents by their logos, signatures and stamps.",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        max_body_size=MOST_TEXT,
        exception_handlers=dict.fromkeys(
            (InkdexError, HTTPException, RequestValidationError), explain
        ),
    )
    app.state.service = service
    for routes in (marks, library, scans, names, indexing, groups, sorting, checks, report, jobs):
        app.include_router(routes.router, prefix="/api")
    shell = _page((STATIC / "index.html").read_text("utf-8"))
    for view in VIEWS:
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


def _warm_up(service: Service) -> None:
    """Start the decoders and load the networks, so that the first search need not."""
    with suppress(InkdexError):
        service.archive.render(STATIC / "icon.png")
        service.archive.search(STATIC / "icon.png", top=1)
