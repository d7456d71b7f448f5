"""Writes the present format's fixture. Run it once more just before a release.

PYTHONPATH=tests python tests/store/make_fixture.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from samples import crop, known, photo_with, save

import inkdex
from inkdex.store.catalogue import Catalogue
from inkdex.store.database import FORMAT, Database
from inkdex.store.decisions import Decisions
from inkdex.store.jobs import Jobs


def write_fixture(scratch):
    scans, fixture = scratch / "scans", Path(__file__).with_name(f"format-{FORMAT}.sqlite")
    for name in ("a1.png", "b2.png"):
        save(scans / name, known(name))
    save(scans / "wall.png", photo_with(1, (2, 200, 150, 10))[0])
    with inkdex.Archive(scratch / "index") as archive:
        archive.index(scans)
        archive.enroll("Beta", crop("logo", 3), printed="Beta Works")
        mark = archive.search(crop("logo", 3))[0].mark
    database = Database(scratch / "index", create=False)
    Catalogue(database).relocate(scans, Path("/scans"))
    Decisions(database).put(mark, "right", "Beta")
    jobs = Jobs(database)
    jobs.correct(jobs.add("sort", {"paths": ["/scans"]}), "b2.png", "Beta")
    fixture.unlink(missing_ok=True)
    database.rows("VACUUM INTO ?", str(fixture))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write_fixture(Path(folder).resolve())
