"""What the routes share: the archive, the background jobs, and the ways of answering."""

import io
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated
from urllib.parse import quote
from zipfile import ZipFile

from fastapi import Depends, Request, Response
from fastapi.responses import StreamingResponse
from PIL import Image
from pydantic import Field

from inkdex import Archive, Progress, UnreadableError, to_json, write_csv
from inkdex.web.access import Access
from inkdex.web.jobs import Jobs, Task
from inkdex.web.wording import Wording

Id = Annotated[int, Field(ge=1, lt=2**53)]
CHUNK = 1 << 18  # bytes of a download at a time
LEFT_OUT = "inkdex-left-out.csv"


@dataclass(frozen=True)
class Settings:
    folder: Path | None
    method: str
    passwords: Sequence[str] = field(repr=False)


class Service:
    def __init__(self, settings: Settings, access: Access, tasks: Mapping[str, Task]) -> None:
        self._settings, self.access = settings, access
        self.archive = self.open()
        """For calls that take milliseconds."""
        self.archive.index([])  # makes an index that is missing, and updates an old one
        self._is_writable = os.access(self.archive.folder, os.W_OK)
        self._folder = self.archive.folder / "web" if self._is_writable else Path(mkdtemp())
        self.scratch = self._folder.resolve() / "scratch"
        """For what no job owns. It is emptied at both ends of a run, so also after a crash."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(0o700, parents=True, exist_ok=True)
        self.jobs = Jobs(self.open, self.scratch.with_name("jobs"), tasks)
        self.wording = Wording(self.scratch.parent)

    def open(self, progress: Callable[[Progress], None] | None = None) -> Archive:
        """Calls on one archive take turns, so anything slow opens its own."""
        folder, method = self._settings.folder, self._settings.method
        passwords = self._settings.passwords
        return Archive(folder, method=method, passwords=passwords, progress=progress, serving=True)

    def add_password(self, password: str) -> None:
        self._settings = replace(self._settings, passwords=(*self._settings.passwords, password))
        self.archive.add_password(password)

    def written(self, write: Callable[[Path], object], name: str, media_type: str) -> Response:
        with TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            write(Path(folder, name))
            return download(Path(folder, name), name, media_type)

    def zipped(
        self, write: Callable[[Path], object], name: str, left_out: Sequence[UnreadableError]
    ) -> Response:
        """A ZIP, in which a table names the files that were left out, and a header counts them."""
        rows = [(self.wording.path(e.path), self.wording.message(e.cause)) for e in left_out]

        def write_with_table(to: Path) -> None:
            write(to)
            if rows:
                write_csv(table := to.with_name(LEFT_OUT), ("path", "cause"), rows)
                with ZipFile(to, "a") as bundle:
                    bundle.write(table, LEFT_OUT)

        response = self.written(write_with_table, name, "application/zip")
        response.headers["Inkdex-Left-Out"] = str(len(rows))
        return response

    def close(self) -> None:
        self.jobs.close()
        self.archive.close()
        shutil.rmtree(self.scratch if self._is_writable else self._folder, ignore_errors=True)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def answer(result: object, status: int = 200) -> Response:
    """The same JSON as the command line prints."""
    return Response(to_json(result), status, media_type="application/json")


def picture(image: Image.Image) -> Response:
    """PNG for ink, and JPEG for colour, which PNG would take far longer to pack."""
    packed, form = io.BytesIO(), "png" if image.mode == "L" else "jpeg"
    image.save(packed, form, compress_level=1, quality=85)
    return Response(packed.getvalue(), media_type=f"image/{form}")


def download(path: Path, name: str, media_type: str = "application/octet-stream") -> Response:
    """The file is opened now, so it may be deleted before it has been sent."""
    file = path.open("rb")

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(CHUNK), b"")

    disposition = f"attachment; filename*=utf-8''{quote(name, safe='', errors='replace')}"
    return StreamingResponse(chunks(), 200, {"Content-Disposition": disposition}, media_type)
