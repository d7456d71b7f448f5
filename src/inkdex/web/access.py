"""Who may ask: the checks that every request passes before it reaches a route."""

import hashlib
import ipaddress
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkdex import UsageError
from inkdex.web.refusals import refusal
from inkdex.web.uploads import MOST_BYTES, MOST_TEXT

TOO_LARGE = f"A request may hold {MOST_BYTES >> 20} MiB of files, or {MOST_TEXT >> 20} of text."
SHORTEST_TOKEN = 12  # characters
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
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
    owner_key: str = field(repr=False, default_factory=lambda: secrets.token_urlsafe(12))
    """Tells the owner's browser from a proxy's clients, which also connect over loopback."""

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
        query = urlencode(self.keys(), quote_via=quote)
        return f"http://{host}:{port}/" + (query and f"?{query}")

    def keys(self) -> dict[str, str]:
        """The secrets that an address may carry, by their parameters."""
        keys = {"owner": self.owner_key if self.names else None, "token": self.token}
        return {parameter: key for parameter, key in keys.items() if key}

    def knows(self, name: str) -> bool:
        """Another site can point a name of its own at this server, but not a bare address."""
        return _is_loopback(name) or name in self.names or bool(self.names and _address(name))

    def is_local(self, request: Request) -> bool:
        """Only the machine's own user may name paths, and a proxy's clients are not that user."""
        if not (request.client and _is_loopback(request.client.host)):
            return False
        if any(name in request.headers for name in PROXY_HEADERS):
            return False
        direct = _is_loopback(_name_in(request.headers.get("host", "")))
        return direct and (not self.names or _has_cookie(request, self.owner_key))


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
                await refusal(Request(scope), 413, TOO_LARGE)(scope, receive, labelling)
            elif not too_large:
                await labelling(message)

        await (self._instead(Request(scope)) or self._app)(scope, receive, explaining)

    def _instead(self, request: Request) -> Response | None:
        """The answer to a request that must go no further."""
        access, headers = self._access, request.headers
        host = headers.get("host", "")
        if not access.knows(_name_in(host)):
            return refusal(request, 400, "The server was not started with this host name allowed.")
        is_link = request.method == "GET" and not request.scope["path"].startswith("/api/")
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        site = headers.get("sec-fetch-site", "none")
        if not is_link and (origin != host or site not in ("none", "same-origin")):
            return refusal(request, 403, "Requests from other sites are refused.")
        given = request.query_params
        keys = [key for name, key in access.keys().items() if _equal(given.get(name, ""), key)]
        if is_link and keys:
            return _signed_in(request, keys)
        bearer = headers.get("authorization", "").partition(" ")[2]
        if access.token and not (
            _equal(bearer, access.token) or _has_cookie(request, access.token)
        ):
            return refusal(request, 401, "Sign in with the token that the server printed.")
        return None


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _equal(given: str, key: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), key.encode(errors="replace"))


def _cookie_name(key: str) -> str:
    """Browsers share cookies among a host's ports, so each server needs names of its own."""
    return "inkdex-" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:8]


def _has_cookie(request: Request, key: str) -> bool:
    return _equal(unquote(request.cookies.get(_cookie_name(key), "")), key)


def _signed_in(request: Request, keys: Sequence[str]) -> Response:
    """Move the keys from the address bar into cookies, and stay on the page."""
    query = request.url.remove_query_params(["owner", "token"]).query
    path = "/" + quote(request.scope["path"].lstrip("/"))  # two slashes would name another host
    response = RedirectResponse(path + (query and f"?{query}"), 303)
    secure = request.scope["scheme"] == "https"
    for key in keys:
        response.set_cookie(
            _cookie_name(key), quote(key), httponly=True, samesite="lax", secure=secure
        )
    return response
