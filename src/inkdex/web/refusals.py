"""Every refusal is a status and a plain sentence: JSON for a program, and a page for a browser."""

import json
from html import escape
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from inkdex import InkdexError, NoMarkError, NotFoundError, UnreadableError, UsageError
from inkdex.web.wording import is_locked

# Any other error lies in the state of the index, such as its having no pages.
STATUSES = {NotFoundError: 404, UsageError: 400, UnreadableError: 422, NoMarkError: 422}
FAULTS_NAMED = 5
POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>inkdex</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<style>html {{ background: Canvas; font: 1rem/1.5 system-ui }}
main {{ max-width: 30rem; margin: 20vh auto; padding: 1rem }}</style><main>
<h1>inkdex</h1><p>{detail}</p>{way_on}</main></html>"""
SIGN_IN = """<form>{kept}<label>Token <input name="token" type="password" required></label>
<button>Sign in</button></form>"""


def refusal(request: Request, status: int, detail: str, **more: object) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if "text/html" not in request.headers.get("accept", ""):
        return Response(json.dumps({"detail": detail, **more}), status, headers, "application/json")
    way_on = _sign_in(request) if status == 401 else '<a href="/">Go to the start</a>'
    page = PAGE.format(detail=escape(detail), way_on=way_on).encode(errors="replace")
    return HTMLResponse(page, status, headers | {"Content-Security-Policy": POLICY})


def _sign_in(request: Request) -> str:
    kept = (
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
        for name, value in request.query_params.multi_items()
        if name != "token"
    )
    return SIGN_IN.format(kept="".join(kept))


async def explain(request: Request, error: Exception) -> Response:
    """The handler of the routes' errors."""
    if isinstance(error, InkdexError):
        status = next((STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES), 409)
        detail = request.app.state.service.wording.message(error)
        return refusal(request, status, detail, **({"locked": True} if is_locked(error) else {}))
    if isinstance(error, HTTPException):
        detail = "There is nothing at this address." if error.status_code == 404 else error.detail
        return refusal(request, error.status_code, detail)
    assert isinstance(error, RequestValidationError)
    return refusal(request, 422, " ".join(map(_sentence, error.errors()[:FAULTS_NAMED])))


def _sentence(fault: Any) -> str:
    field = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "request")
    if fault["type"] == "missing":
        return f"Give a value for “{field}”."
    if fault["type"] == "too_long":
        return f"Give at most {fault['ctx']['max_length']:,} of “{field}”."
    return f"The value of “{field}” is not one that it can have."
