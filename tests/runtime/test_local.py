import os
import subprocess
import sys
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


FORKING = """
import multiprocessing, sys, numpy, inkdex
from PIL import Image

def count(_=None):
    scan = sys.argv[1]
    found = inkdex.detect([scan, numpy.asarray(Image.open(scan))])
    print(*(len(page.marks) for page in found), archive.status().files, flush=True)

archive = inkdex.Archive()
archive.index(sys.argv[1])
count()
fork = multiprocessing.get_context("fork")
child = fork.Process(target=count)
child.start()
child.join()
with fork.Pool(1) as pool:
    pool.map(count, [0])
count()
"""


def test_inkdex_works_in_a_forked_child_and_in_a_pool_of_the_callers(letters):
    command = [sys.executable, "-c", FORKING, letters / "a1.png"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.stdout.splitlines(), done.stderr) == (["3 3 1"] * 4, "")
