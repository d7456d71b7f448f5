from .archive import Archive, demo, detect
from .errors import InkdexError, NoMarkError, NotFoundError, UnreadableError, UsageError
from .export.drawings import draw_marks
from .export.hits import write_hits
from .export.json_text import to_json
from .export.tables import certificate_text, write_csv
from .jobs.demo import Demo
from .jobs.detect import PageMarks
from .jobs.enroll import ExampleDocument
from .jobs.evaluate import Evaluation
from .jobs.evaluate.figures import Figures
from .jobs.identify import PageNames
from .jobs.indexing import IndexReport
from .jobs.originals import Preview
from .jobs.queries import Query
from .jobs.report import ReportedMark, ReportRow
from .jobs.review import NamedMark, Unnamed
from .jobs.sort import Filed, write_filed
from .jobs.status import Status
from .jobs.verify import Check, write_checks
from .locations import Location, Url, locate
from .marks import KINDS, Box, Kind, Mark
from .matching.clustering import Group
from .matching.evidence import Evidence
from .matching.naming import Found
from .matching.ranking import Hit
from .methods import DEFAULT_METHOD
from .methods.networks import Device
from .reading.documents import read_pages
from .reading.page import Page, SignatureField
from .runtime.batches import Batch, Progress
from .store.decisions import Decision, Verdict
from .store.names import Example, Name
from .store.records import StoredFile, StoredMark, StoredPage

__all__ = [
    "DEFAULT_METHOD",
    "KINDS",
    "Archive",
    "Batch",
    "Box",
    "Check",
    "Decision",
    "Demo",
    "Device",
    "Evaluation",
    "Evidence",
    "Example",
    "ExampleDocument",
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
    "NamedMark",
    "NoMarkError",
    "NotFoundError",
    "Page",
    "PageMarks",
    "PageNames",
    "Preview",
    "Progress",
    "Query",
    "ReportRow",
    "ReportedMark",
    "SignatureField",
    "Status",
    "StoredFile",
    "StoredMark",
    "StoredPage",
    "Unnamed",
    "UnreadableError",
    "Url",
    "UsageError",
    "Verdict",
    "certificate_text",
    "demo",
    "detect",
    "draw_marks",
    "locate",
    "read_pages",
    "to_json",
    "write_checks",
    "write_csv",
    "write_filed",
    "write_hits",
]
