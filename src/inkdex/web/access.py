"""Who may ask: the checks that every request passes before it reaches a route."""

import ipaddress
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkdex import UsageError
from inkdex.web.uploads import MOST_BYTES, MOST_TEXT

TOO_LARGE = f"A request may hold {MOST_BYTES >> 20} MiB of files, or {MOST_TEXT >> 20} of text."
SHORTEST_TOKEN = 12  # characters
COOKIE = "inkdex-token"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    return bool((address := _address(host)) and address.is_loopback)


@dataclass(frozen=True)
class Access:
    host: str
    names: frozenset[str]
    """By which other machines reach the server. Empty if they do not."""
    token: str | None = field(repr=False)

    @classmethod
    def of(cls, host: str, token: str | None, names: Sequence[str]) -> "Access":
        """A server that others can reach gets a random token unless it is given one."""
        if token is not None and len(token) < SHORTEST_TOKEN:
            raise UsageError(f"A token needs at least {SHORTEST_TOKEN} characters.")
        reachable = [*names] if _is_loopback(host) else [*names, host, socket.gethostname()]
        if reachable and token is None:
            token = secrets.token_urlsafe(24)
        return cls(host, frozenset(name.lower() for name in reachable), token)

    def address(self, port: int) -> str:
        bound = _address(self.host)
        host = "localhost" if bound and bound.is_unspecified else self.host
        host = f"[{host}]" if ":" in host else host
        return f"http://{host}:{port}/" + (f"?token={quote(self.token)}" if self.token else "")

    def knows(self, name: str) -> bool:
        """Another site can point a name of its own at this server, but not a bare address."""
        return _is_loopback(name) or name in self.names or bool(self.names and _address(name))

    def accepts(self, token: str) -> bool:
        expected = (self.token or "").encode(errors="replace")
        return secrets.compare_digest(token.encode(errors="replace"), expected)

    def is_local(self, request: Request) -> bool:
        """Only the machine's own user may name paths, and a proxy's clients are not that user."""
        proxied = any(name in request.headers for name in ("forwarded", "x-forwarded-for"))
        direct = request.client is not None and _is_loopback(request.client.host)
        return direct and not proxied and not self.names


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        too_large = False

        async def labelling(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        async def explaining(message: Message) -> None:
            """FastAPI enforces the limits on size, but does not say what they are."""
            nonlocal too_large
            if message.get("status") == 413:
                too_large = True
                await _refusal(413, TOO_LARGE)(scope, receive, labelling)
            elif not too_large:
                await labelling(message)

        await (self._instead(Request(scope)) or self._app)(scope, receive, explaining)

    def _instead(self, request: Request) -> Response | None:
        """The answer to a request that must go no further."""
        access, headers = self._access, request.headers
        host = headers.get("host", "")
        if not access.knows(_name_in(host)):
            return _refusal(400, "This host name is not allowed. Add it with --allow-host.")
        is_link = request.method == "GET" and not request.scope["path"].startswith("/api/")
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        site = headers.get("sec-fetch-site", "none")
        if not is_link and (origin != host or site not in ("none", "same-origin")):
            return _refusal(403, "Requests from other sites are refused.")
        if access.token:
            if is_link and access.accepts(request.query_params.get("token", "")):
                return _signed_in(request, access.token)
            bearer = headers.get("authorization", "").partition(" ")[2]
            if not access.accepts(bearer or unquote(request.cookies.get(COOKIE, ""))):
                advice = (
                    "Open the address that `inkdex serve` printed, or send its token as Bearer."
                )
                return _refusal(401, advice, {"WWW-Authenticate": "Bearer"})
        return None


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)


def _signed_in(request: Request, token: str) -> Response:
    """Move the token out of the address bar."""
    response = RedirectResponse("/", 303)
    secure = request.scope["scheme"] == "https"
    response.set_cookie(COOKIE, quote(token), httponly=True, samesite="lax", secure=secure)
    return response
