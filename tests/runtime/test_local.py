import os
import time

from inkdex.runtime.local import LocalPool


def test_a_crash_fails_only_its_own_task():
    results = dict(LocalPool().each(lambda n: os._exit(1) if n == 2 else n * n, range(5), 2))
    assert "crashed" in results.pop(2).cause
    assert results == {0: 0, 1: 1, 3: 9, 4: 16}


def test_a_hang_fails_only_its_own_task():
    results = dict(LocalPool(timeout=6).each(lambda n: time.sleep(600) if n == 0 else n, range(3)))
    assert "took over" in results.pop(0).cause
    assert results == {1: 1, 2: 2}


def test_tasks_are_drawn_only_as_results_are_taken():
    tasks = iter(range(10_000))
    assert next(LocalPool(2).each(abs, tasks, 4)) == (0, 0)
    assert next(tasks) <= 64
