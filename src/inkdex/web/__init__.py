"""The web app and the HTTP API: parse, call the public API, present."""

import socket
from collections.abc import Callable

import uvicorn

from inkdex import InkdexError
from inkdex.web.access import Access
from inkdex.web.app import create_app
from inkdex.web.service import Settings

__all__ = ["Access", "Settings", "create_app", "serve"]
GRACE = 5  # seconds that open requests get after Ctrl-C


def serve(settings: Settings, access: Access, port: int, ready: Callable[[str], None]) -> None:
    """Run until interrupted. `ready` hears the address to open."""
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except OSError as error:
        raise InkdexError(
            f"Cannot listen on {access.host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    with listener:
        app = create_app(settings, access)
        config = uvicorn.Config(
            app,
            log_level="warning",
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=GRACE,
        )
        ready(access.address(listener.getsockname()[1]))
        uvicorn.Server(config).run([listener])
