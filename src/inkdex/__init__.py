"""Find, name and sort scanned documents by their logos, signatures and stamps."""

import os

from inkdex.archive import Archive, demo, detect
from inkdex.errors import InkdexError, NoMarkError, UnreadableError, UsageError
from inkdex.jobs.batches import Batch, Progress
from inkdex.jobs.demo import Demo
from inkdex.jobs.detect import PageMarks
from inkdex.jobs.discover import Group
from inkdex.jobs.drawings import draw_marks
from inkdex.jobs.evaluate import Evaluation
from inkdex.jobs.evaluate.figures import Figures
from inkdex.jobs.identify import Found, PageNames
from inkdex.jobs.indexing import IndexReport
from inkdex.jobs.queries import Query
from inkdex.jobs.search import Hit
from inkdex.jobs.sort import Filed
from inkdex.jobs.spreadsheets import write_csv
from inkdex.jobs.status import Status
from inkdex.jobs.verify import Check
from inkdex.marks import KINDS, Box, Kind, Mark
from inkdex.methods import DEFAULT_METHOD
from inkdex.reading.documents import read_pages
from inkdex.reading.ocr import ocr_installed
from inkdex.reading.page import Page
from inkdex.store.catalogue import StoredMark
from inkdex.store.names import Name

# ONNX Runtime reports its use to Microsoft unless this is set before it loads, which is later.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "DEFAULT_METHOD",
    "KINDS",
    "Archive",
    "Batch",
    "Box",
    "Check",
    "Demo",
    "Evaluation",
    "Figures",
    "Filed",
    "Found",
    "Group",
    "Hit",
    "IndexReport",
    "InkdexError",
    "Kind",
    "Mark",
    "Name",
    "NoMarkError",
    "Page",
    "PageMarks",
    "PageNames",
    "Progress",
    "Query",
    "Status",
    "StoredMark",
    "UnreadableError",
    "UsageError",
    "demo",
    "detect",
    "draw_marks",
    "ocr_installed",
    "read_pages",
    "write_csv",
]
