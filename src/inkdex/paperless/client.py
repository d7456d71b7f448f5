"""The calls of the paperless-ngx REST API that inkdex makes."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any, Literal, Self

import httpx

from inkdex import InkdexError, UsageError

API_VERSION = 9  # the only one that both paperless 2 and paperless 3 accept
TIMEOUT_SECONDS = 60
PAGE_SIZE = 100
QUOTED_CHARACTERS = 200  # of an error's body, which may be a proxy's whole page
MATCH_NONE = 0  # a matching algorithm: paperless itself will not assign the new label
PERMISSIONS = "Use a superuser's token, or give its user the permissions in docs/paperless.md."
ADVICE = {
    401: "Check the token.",
    403: PERMISSIONS,
    404: f"Either the URL is wrong, or the token's user may not see this. {PERMISSIONS}",
    406: f"Upgrade paperless to a release with API version {API_VERSION}.",
}
Collection = Literal["correspondents", "tags"]


class RefusedError(InkdexError):
    """paperless answered with an error."""

    def __init__(self, answer: httpx.Response) -> None:
        self.status = answer.status_code
        advice = "Check the URL." if answer.is_redirect else ADVICE.get(self.status, "")
        body = " ".join(answer.text.split())[:QUOTED_CHARACTERS] or answer.reason_phrase
        url = answer.url.copy_with(userinfo=b"", query=None)
        super().__init__(f"paperless answered {self.status} for {url}: {body}. {advice}".strip())


@dataclass(frozen=True)
class Document:
    id: int
    owner: int | None
    correspondent: int | None


@dataclass(frozen=True)
class Label:
    """A correspondent or a tag. Its name is unique only among those of its owner."""

    id: int
    url: str
    name: str
    owner: int | None
    viewers: frozenset[int]
    viewer_groups: frozenset[int]


class Paperless:
    def __init__(self, url: str, token: str) -> None:
        if not (token := token.strip()).isascii() or not token.isalnum():
            raise UsageError("That is no paperless token. Copy it from My Profile in paperless.")
        self._api = url.strip().rstrip("/").removesuffix("/api") + "/api/"
        accept = f"application/json; version={API_VERSION}"
        with self._explained():
            self._http = httpx.Client(
                base_url=self._api,
                headers={"Authorization": f"Token {token}", "Accept": accept},
                timeout=TIMEOUT_SECONDS,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def document(self, number: int) -> Document:
        """A later version of a document has an id of its own, but the root holds the labels."""
        try:
            found = self._call("GET", f"documents/{number}/")
        except RefusedError as refusal:
            if refusal.status != HTTPStatus.NOT_FOUND:
                raise
            try:
                root = self._call("GET", f"documents/{number}/root/")["root_id"]
            except InkdexError as error:  # paperless 2 has no such call
                raise refusal from error
            found = self._call("GET", f"documents/{root}/")
        return Document(found["id"], found.get("owner"), found["correspondent"])

    def newest_documents(self, correspondent: Label, count: int) -> list[int]:
        found = self._each(
            "documents", correspondent__id=correspondent.id, ordering="-created", fields="id"
        )
        return [int(document["id"]) for document in itertools.islice(found, count)]

    def labels(self, collection: Collection) -> list[Label]:
        """Those that the token's user can see, oldest first."""
        found = (self._label(collection, row) for row in self._each(collection, full_perms=True))
        return sorted(found, key=lambda label: label.id)

    def create(self, collection: Collection, name: str, owner: int | None) -> Label:
        new = {"name": name, "owner": owner, "matching_algorithm": MATCH_NONE}
        return self._label(collection, self._call("POST", f"{collection}/", json=new))

    def is_visible(self, label: Label, user: int | None) -> bool:
        """paperless's own rule for what it may assign to a user's document."""
        if user is None or label.owner in (None, user) or user in label.viewers:
            return True
        try:
            account = self._call("GET", f"users/{user}/")
        except RefusedError as refusal:
            if refusal.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                raise
            return bool(label.viewer_groups)  # the token may not ask who is in them
        return account["is_superuser"] or not label.viewer_groups.isdisjoint(account["groups"])

    def edit(self, document: Document, method: str, **parameters: object) -> None:
        change = {"documents": [document.id], "method": method, "parameters": parameters}
        self._call("POST", "documents/bulk_edit/", json=change)

    def download(self, document: int, to: Path) -> None:
        """Save the PDF that paperless made of the newest version, or else its original."""
        with (
            self._explained(),
            self._http.stream("GET", f"documents/{document}/download/") as answer,
            to.open("wb") as file,
        ):
            file.writelines(_checked(answer).iter_bytes())

    def _label(self, collection: Collection, row: dict[str, Any]) -> Label:
        view = row.get("permissions", {}).get("view", {})
        users, groups = frozenset(view.get("users", ())), frozenset(view.get("groups", ()))
        url = f"{self._api}{collection}/{row['id']}/"
        return Label(row["id"], url, row["name"], row.get("owner"), users, groups)

    def _each(self, collection: str, **filters: object) -> Iterator[dict[str, Any]]:
        """Pages are asked for by number: behind a proxy, `next` may name another host."""
        for page in itertools.count(1):
            query = {"page": page, "page_size": PAGE_SIZE, **filters}
            answer = self._call("GET", f"{collection}/", params=query)
            yield from answer["results"]
            if not answer["next"]:
                return

    def _call(self, method: str, path: str, **options: Any) -> Any:
        with self._explained():
            return _checked(self._http.request(method, path, **options)).json()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise InkdexError(f"Cannot talk to paperless at {self._api}: {error}.") from error


def _checked(answer: httpx.Response) -> httpx.Response:
    if not answer.is_success:
        answer.read()
        raise RefusedError(answer)
    return answer
