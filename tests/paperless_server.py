"""A mock of paperless-ngx 3, after its views.py, serialisers.py, permissions.py and consumer.py."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "0123456789abcdef0123456789abcdef01234567"
PAGE_SIZE = 2  # a server may cap what is asked for
INKDEX, ALICE, BOB = 1, 2, 3  # users; the token is the first one's
FAMILY = 1  # a group
NOT_FOUND = 404, {"detail": "Not found."}
FORBIDDEN = 403, b"Insufficient permissions"


class MockPaperless(HTTPServer):
    """It is served under the subpath /paperless."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Api)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.rows = {"correspondents": [], "tags": [], "documents": []}
        self.users = {
            user: {"is_superuser": user == INKDEX, "groups": [FAMILY] * (user == BOB)}
            for user in (INKDEX, ALICE, BOB)
        }
        self.files = {}
        self.before_creating = lambda: None

    def add(self, collection, owner=None, users=(), groups=(), **fields):
        rows, view = self.rows[collection], {"users": [*users], "groups": [*groups]}
        rows.append({"id": len(rows) + 1, "owner": owner, "permissions": {"view": view}, **fields})
        return rows[-1]

    def add_document(self, content=b"", **fields):
        fields = {"correspondent": None, "tags": [1], "root_document": None} | fields
        document = self.add("documents", **fields)
        self.files[document["id"]] = content
        return document

    def permits(self, row):
        return self.users[INKDEX]["is_superuser"] or row["owner"] in (None, INKDEX)

    def listed(self, collection):
        return [r for r in self.rows[collection] if self.permits(r) and not r.get("root_document")]


class Api(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        status, body = self.route()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

    def route(self):
        url, server = urlsplit(self.path), self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        if not url.path.startswith("/paperless/api/"):
            return NOT_FOUND
        if self.headers["Accept"] != "application/json; version=9":
            return 406, {"detail": 'Invalid version in "Accept" header.'}
        if self.headers["Authorization"] != f"Token {TOKEN}":
            return 401, {"detail": "Invalid token."}
        match self.command, url.path.split("/")[3:-1]:
            case "GET", [collection]:
                return self.page(collection, dict(parse_qsl(url.query)))
            case "GET", ["users", number]:
                allowed = server.users[INKDEX]["is_superuser"]
                return (200, server.users[int(number)]) if allowed else FORBIDDEN
            case "GET", ["documents", number]:
                document = server.rows["documents"][int(number) - 1]
                return (200, document) if document in server.listed("documents") else NOT_FOUND
            case "GET", ["documents", number, "root"]:
                document = server.rows["documents"][int(number) - 1]
                root = document["root_document"] or document["id"]
                return (200, {"root_id": root}) if server.permits(document) else FORBIDDEN
            case "GET", ["documents", number, "download"]:
                return (200, file) if (file := server.files[int(number)]) else (500, b"Disk error")
            case "POST", ["documents", "bulk_edit"]:
                return self.bulk_edit(**body)
            case "POST", [collection]:
                return self.create(collection, **body)
        return NOT_FOUND

    def page(self, collection, query):
        wanted, end = query.get("correspondent__id"), int(query["page"]) * PAGE_SIZE
        hidden = None if query.get("full_perms") == "true" else "permissions"
        rows = [
            {key: value for key, value in row.items() if key != hidden}
            for row in self.server.listed(collection)
            if not wanted or row["correspondent"] == int(wanted)
        ]
        following = "http://behind-a-proxy.invalid/" if end < len(rows) else None
        return 200, {"count": len(rows), "next": following, "results": rows[end - PAGE_SIZE : end]}

    def create(self, collection, name, owner=INKDEX, **fields):
        self.server.before_creating()
        if any((r["name"], r["owner"]) == (name, owner) for r in self.server.rows[collection]):
            return 400, {"error": ["Object violates owner / name unique constraint"]}
        return 201, self.server.add(collection, owner, name=name, **fields)

    def bulk_edit(self, documents, method, parameters):
        """Like the real one, it edits a version's hidden row without complaint."""
        for document in (self.server.rows["documents"][n - 1] for n in documents):
            if not self.server.permits(document):
                return FORBIDDEN
            if method == "set_correspondent":
                document["correspondent"] = parameters["correspondent"]
            elif method == "modify_tags":
                tags = {*document["tags"], *parameters["add_tags"]} - {*parameters["remove_tags"]}
                document["tags"] = sorted(tags)
            else:
                return 400, {"method": ["Unsupported method."]}
        return 200, {"result": "OK"}
