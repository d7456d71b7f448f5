"""Find, name and sort scanned documents by their logos, signatures and stamps."""

import os

from inkdex.archive import Archive, demo, detect
from inkdex.errors import InkdexError, NoMarkError, NotFoundError, UnreadableError, UsageError
from inkdex.jobs.batches import Batch, Progress
from inkdex.jobs.demo import Demo
from inkdex.jobs.detect import PageMarks
from inkdex.jobs.discover import Group
from inkdex.jobs.drawings import draw_marks
from inkdex.jobs.evaluate import Evaluation
from inkdex.jobs.evaluate.figures import Figures
from inkdex.jobs.exports import to_json, write_csv, write_hits
from inkdex.jobs.identify import Found, PageNames
from inkdex.jobs.indexing import IndexReport
from inkdex.jobs.queries import Query
from inkdex.jobs.review import Unnamed
from inkdex.jobs.search import Hit
from inkdex.jobs.sort import Filed, write_filed
from inkdex.jobs.status import Status
from inkdex.jobs.verify import Check
from inkdex.locations import Location, Url, locate
from inkdex.marks import KINDS, Box, Kind, Mark
from inkdex.methods import DEFAULT_METHOD
from inkdex.methods.networks import Device
from inkdex.reading.documents import read_pages
from inkdex.reading.ocr import ocr_installed
from inkdex.reading.page import Page
from inkdex.store.names import Example, Name
from inkdex.store.records import StoredFile, StoredMark, StoredPage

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
    "Device",
    "Evaluation",
    "Example",
    "Figures",
    "Filed",
    "Found",
    "Group",
    "Hit",
    "IndexReport",
    "InkdexError",
    "Kind",
    "Location",
    "Mark",
    "Name",
    "NoMarkError",
    "NotFoundError",
    "Page",
    "PageMarks",
    "PageNames",
    "Progress",
    "Query",
    "Status",
    "StoredFile",
    "StoredMark",
    "StoredPage",
    "Unnamed",
    "UnreadableError",
    "Url",
    "UsageError",
    "demo",
    "detect",
    "draw_marks",
    "locate",
    "ocr_installed",
    "read_pages",
    "to_json",
    "write_csv",
    "write_filed",
    "write_hits",
]
