"""The report as one HTML file that needs nothing else."""

import io
import pickle
import sqlite3
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from importlib import resources
from typing import Any

from PIL import Image

from inkdex.errors import NotFoundError
from inkdex.export.tables import certificate_text
from inkdex.jobs.report.rows import ReportRow

Pictures = Callable[[int], Image.Image]
"""From a mark's id."""
PICTURES_OF_NAME = 4  # of each kind
MOST_GROUPS = 100  # that get pictures, the largest first
PICTURE_SIZE = (240, 140)  # pixels, at most
TABLES = """
    CREATE TABLE documents (row BLOB);
    CREATE TABLE marks (document, label, named, kind, mark, has_copy);
    CREATE INDEX marks_by_label ON marks (label, named, kind);
    CREATE TABLE signings (sender, signer);
"""


class HtmlReport:
    """The summaries precede the rows, which meanwhile wait in a private database on disk."""

    def __init__(self, picture: Pictures) -> None:
        self._picture, self._db = picture, sqlite3.connect("", check_same_thread=False)
        self._db.executescript(TABLES)

    def close(self) -> None:
        self._db.close()

    def collecting(self, rows: Iterable[ReportRow]) -> Iterator[ReportRow]:
        """Pass the rows on, and note each for the page."""
        db = self._db
        for row in rows:
            number = db.execute("INSERT INTO documents VALUES (?)", [pickle.dumps(row)]).lastrowid
            db.executemany(
                "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (number, m.label, bool(m.name), m.kind, m.id, bool(m.same_picture))
                    for m in row.marks
                ],
            )
            db.executemany(
                "INSERT INTO signings VALUES (?, ?)", [(row.sender, s) for s in row.signers]
            )
            yield row

    def render(self) -> Iterator[str]:
        import jinja2

        text = resources.files(__package__).joinpath("page.html").read_text("utf-8")
        template = jinja2.Template(
            text, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        yield from template.generate(
            count=self._db.execute("SELECT count(*) FROM documents").fetchone()[0],
            names=self._labels("named", "label, kind"),
            groups=self._labels("NOT named", f"documents DESC, label LIMIT {MOST_GROUPS}"),
            signings=self._db.execute(
                "SELECT sender, signer, count(*) FROM signings GROUP BY 1, 2"
                " ORDER BY sender IS NULL, 1, 3 DESC, 2"
            ),
            with_copies=self._rows("WHERE rowid IN (SELECT document FROM marks WHERE has_copy)"),
            rows=self._rows(""),
            picture=self._data_url,
            certificate_text=certificate_text,
        )

    def _rows(self, where: str) -> Iterator[ReportRow]:
        for (row,) in self._db.execute(f"SELECT row FROM documents {where} ORDER BY rowid"):
            yield pickle.loads(row)

    def _labels(self, where: str, order: str) -> Iterator[tuple[Any, ...]]:
        """Each label and kind, with its number of documents and a few of its marks."""
        for label, named, kind, documents in self._db.execute(
            "SELECT label, named, kind, count(DISTINCT document) AS documents FROM marks"
            f" WHERE {where} GROUP BY 1, 2, 3 ORDER BY {order}"
        ):
            query = "SELECT mark FROM marks WHERE (label, named, kind) = (?, ?, ?) LIMIT ?"
            marks = self._db.execute(query, (label, named, kind, PICTURES_OF_NAME))
            yield label, kind, documents, [mark for (mark,) in marks]

    def _data_url(self, mark: int) -> str:
        """Empty if another process has just removed the mark."""
        try:
            picture = self._picture(mark)
        except NotFoundError:
            return ""
        picture.thumbnail(PICTURE_SIZE)
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=70)
        return "data:image/jpeg;base64," + b64encode(jpeg.getvalue()).decode()
