"""The digital signatures of the indexed files."""

import json
from collections.abc import Iterable
from datetime import datetime

from inkdex.marks import Box
from inkdex.reading.page import SignatureField
from inkdex.store.database import Database


def put_certificates(db: Database, file: int, fields: Iterable[SignatureField]) -> None:
    """Replace those of a file."""
    db.rows("DELETE FROM certificates WHERE file = ?", file)
    for field in fields:
        plain = {"box": field.box and [*field.box], "time": field.time and field.time.isoformat()}
        db.rows("INSERT INTO certificates VALUES (?, ?)", file, json.dumps(vars(field) | plain))


def certificates_of(db: Database, file: int) -> list[SignatureField]:
    fields = []
    for text in db.column("SELECT field FROM certificates WHERE file = ? ORDER BY rowid", file):
        stored = json.loads(text)
        box, time = stored.pop("box"), stored.pop("time")
        fields.append(
            SignatureField(
                **stored, box=box and Box(*box), time=time and datetime.fromisoformat(time)
            )
        )
    return fields
