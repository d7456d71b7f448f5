import os
import time

from inkdex.jobs import workers


def test_a_crash_fails_only_its_own_task():
    results = dict(workers.in_workers(lambda n: os._exit(1) if n == 2 else n * n, range(5)))
    assert "crashed" in results.pop(2).cause
    assert results == {0: 0, 1: 1, 3: 9, 4: 16}


def test_a_hang_fails_only_its_own_task(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 6)
    results = dict(workers.in_workers(lambda n: time.sleep(600) if n == 0 else n, range(3)))
    assert "took over" in results.pop(0).cause
    assert results == {1: 1, 2: 2}
