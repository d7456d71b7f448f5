import pytest

from inkdex import NotFoundError
from inkdex.store.database import Database
from inkdex.store.jobs import Jobs
from inkdex.store.names import Names


def test_a_job_and_its_corrections_outlast_a_restart_and_a_rename(db):
    job = Jobs(db).add("sort", {"paths": ["in\udcffbox"]})
    Jobs(db).update(job, "done", ["a.pdf", "b.pdf"])
    Jobs(db).correct(job, "a.pdf", "Ada")
    Jobs(db).correct(job, "b.pdf", None)
    Names(db).rename("Ada", "Cy")
    db.close()
    jobs = Jobs(Database(db.folder, create=False))
    assert [(j.state, j.request) for j in jobs.all()] == [("done", {"paths": ["in\udcffbox"]})]
    assert jobs.result(job) == ["a.pdf", "b.pdf"]
    assert jobs.corrections(job) == {"a.pdf": "Cy", "b.pdf": None}
    jobs.remove(job)
    assert jobs.add("sort", {}) > job
    with pytest.raises(NotFoundError, match="no job"):
        jobs.result(job)
