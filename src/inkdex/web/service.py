"""What the routes share: the archive, the background jobs, and the ways of answering."""

import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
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
from inkdex.web.scratch import scratch_folder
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
        self.passwords = tuple(settings.passwords)
        self._held = held = ExitStack()
        self.archive = held.enter_context(self.open())
        """For calls that take milliseconds."""
        self.counter = held.enter_context(self.open())
        """For counts over the whole index, which take turns and are kept until it changes."""
        self.archive.index([])  # makes an index that is missing, and updates an old one
        if os.access(self.archive.folder, os.W_OK):
            (private := self.archive.folder / "web").mkdir(0o700, exist_ok=True)
        else:
            private = Path(held.enter_context(TemporaryDirectory(prefix="inkdex-"))).resolve()
        self.wording = Wording(private)
        self.scratch = held.enter_context(scratch_folder(private))
        self.jobs = held.enter_context(closing(Jobs(self.open, private / "jobs", tasks)))

    def open(self, progress: Callable[[Progress], None] | None = None) -> Archive:
        """Calls on one archive take turns, so anything slow opens its own."""
        return Archive(
            self._settings.folder,
            method=self._settings.method,
            passwords=self.passwords,
            progress=progress,
            serving=True,
        )

    def add_password(self, password: str) -> None:
        self.passwords += (password,)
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
        self._held.close()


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
