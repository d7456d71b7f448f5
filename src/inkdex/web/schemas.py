"""The shapes of the main answers, for the OpenAPI page. A test holds the answers to them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from inkdex import Kind, Progress

Box = Annotated[list[int], Field(description="x, y, width and height, in the frame of page_size")]
Size = Annotated[list[int], Field(description="Width and height")]
Verdict = Literal["consistent", "altered", "alike", "unlike", "absent"]


class Page(BaseModel):
    path: str
    page: int
    page_size: Size


class Mark(BaseModel):
    kind: Kind
    box: Box
    score: float


class StoredMark(Page, Mark):
    file: int
    id: int


class Hit(Page, Mark):
    query: str
    rank: int
    match: bool
    mark: int | None
    instances: list[Box]
    file: int
    same_picture: StoredMark | None = Field(description="The very same picture in another document")


class PageMarks(Page):
    marks: list[Mark]


class Found(Mark):
    name: str
    cue: Literal["mark", "print", "both"]


class PageNames(Page):
    found: list[Found]
    strangers: list[Mark]
    sender: str | None
    suggestion: str | None
    reasons: list[str]


class Name(BaseModel):
    name: str
    printed: str | None
    kinds: list[Kind]
    examples: int
    example_documents: int
    documents: int | None


class Enrolled(Name):
    rivals: list[str] = Field(description="Other names that have the same mark")


class Evidence(BaseModel):
    kind: Kind
    page: int
    page_size: Size
    box: Box | None = Field(description="Null for an invisible digital signature")
    how: Literal["ink", "certificate"]
    score: float | None
    signer: str | None


class Certificate(BaseModel):
    """A digital signature. Nothing is claimed of its issuer."""

    page: int
    box: Box | None
    signer: str | None
    time: str | None
    intact: bool
    covers_file: bool


class Check(BaseModel):
    path: str
    ok: bool
    verdict: Verdict | None
    verdicts: dict[Kind, Verdict]
    missing: dict[Kind, int]
    counted: dict[Kind, int]
    evidence: list[Evidence]
    certificates: list[Certificate]
    page: int | None
    page_size: Size | None
    kind: Kind | None
    box: Box | None
    score: float | None
    change: float | None


class Job(BaseModel):
    id: str
    task: str = Field(description="index, discover, sort, verify or report")
    state: Literal["waiting", "running", "interrupted", "stopped", "done", "failed"]
    request: dict[str, object]
    created: float = Field(description="Seconds since 1970")
    progress: Progress | None
    error: str | None
    result: object
