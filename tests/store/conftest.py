from pathlib import Path

import numpy as np
import pytest

from inkdex import Box, Mark
from inkdex.reading.files import FileState
from inkdex.store.catalogue import Catalogue
from inkdex.store.database import Database
from inkdex.store.layers import open_layer
from inkdex.store.names import Names
from inkdex.store.records import MarkRecord, PageRecord


@pytest.fixture
def db(tmp_path):
    """An index with the names Ada and Bea."""
    database = Database(tmp_path / "index", create=True)
    for name in ("Ada", "Bea"):
        Names(database).add(name, None, [("logo", name.encode(), np.ones((1, 2)))], "1")
    return database


@pytest.fixture
def put(db):
    """Stores a page with marks given as (kind, x), and returns the layer and their ids."""

    def put(path, *marks, detector="1", content=b"same"):
        layer = open_layer(db, "test", "1", detector)
        records = [
            MarkRecord(Mark(kind, Box(x, 0, 100, 100), 1), b"", np.ones((1, 2)))
            for kind, x in marks
        ]
        page = PageRecord(1, (999, 999), records)
        Catalogue(db).put(Path(path), FileState(1, 1, content), layer, [page])
        return layer, db.column("SELECT id FROM marks ORDER BY id")[-len(marks) :]

    return put
