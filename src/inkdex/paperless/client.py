"""The few calls of the paperless-ngx REST API that inkdex makes."""

import itertools
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import httpx

from inkdex import InkdexError, UsageError

PATIENCE = 60  # seconds for an answer
PAGE_SIZE = 100
LONGEST_NAME = 128  # characters that paperless allows
MATCH_NONE = 0  # a matching algorithm: paperless itself will not assign the new object
ADVICE = {
    401: "Check the token.",
    403: "The token's user lacks a permission.",
    404: "Check the URL.",
}
Collection = Literal["correspondents", "tags"]


class Paperless:
    def __init__(self, url: str, token: str) -> None:
        if not (token := token.strip()).isascii() or not token.isalnum():
            raise UsageError("That is no paperless token. Copy it from My Profile in paperless.")
        self._url = url.strip().rstrip("/").removesuffix("/api")
        with self._explained():
            self._http = httpx.Client(
                base_url=f"{self._url}/api/",
                headers={"Authorization": f"Token {token}", "Accept": "application/json"},
                timeout=PATIENCE,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            advice = ADVICE[404] if error.response.is_redirect else ADVICE.get(status, "")
            raise InkdexError(
                f"paperless at {self._url} answered {status} for {error.request.url.path}. {advice}"
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise InkdexError(f"Cannot talk to paperless at {self._url}: {error}.") from error

    def _call(self, method: str, path: str, **options: Any) -> Any:
        with self._explained():
            return self._http.request(method, path, **options).raise_for_status().json()

    def each(self, collection: str, **filters: object) -> Iterator[dict[str, Any]]:
        """Pages are asked for by number: behind a proxy, `next` may name another host."""
        for page in itertools.count(1):
            query = {"page": page, "page_size": PAGE_SIZE, **filters}
            answer = self._call("GET", f"{collection}/", params=query)
            yield from answer["results"]
            if not answer["next"]:
                return

    def correspondent_of(self, document: int) -> int | None:
        """The script's environment cannot tell: there, none is spelled like one named None."""
        found: int | None = self._call("GET", f"documents/{document}/")["correspondent"]
        return found

    def id_of(self, collection: Collection, name: str) -> int:
        """It is made if there is none. Case counts only between two that differ in nothing else."""
        name = name[:LONGEST_NAME].strip()
        known = {unicodedata.normalize("NFC", o["name"]): o["id"] for o in self.each(collection)}
        alike = (number for other, number in known.items() if other.casefold() == name.casefold())
        new = {"name": name, "matching_algorithm": MATCH_NONE}
        return int(
            known.get(name)
            or next(alike, None)
            or self._call("POST", f"{collection}/", json=new)["id"]
        )

    def edit(self, document: int, method: str, **parameters: object) -> None:
        change = {"documents": [document], "method": method, "parameters": parameters}
        self._call("POST", "documents/bulk_edit/", json=change)

    def download(self, document: int, to: Path) -> None:
        """The PDF that paperless made of it, or else the original."""
        with (
            self._explained(),
            self._http.stream("GET", f"documents/{document}/download/") as answer,
            to.open("wb") as file,
        ):
            file.writelines(answer.raise_for_status().iter_bytes())
