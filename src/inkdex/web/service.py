"""What the routes share: the archive, the background jobs, and the ways of answering."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.responses import StreamingResponse
from PIL import Image
from pydantic import Field

from inkdex import Archive, Progress, to_json
from inkdex.web.access import Access
from inkdex.web.jobs import Jobs

Id = Annotated[int, Field(ge=1, lt=2**53)]
CHUNK = 1 << 18  # bytes of a download at a time


@dataclass(frozen=True)
class Settings:
    folder: Path | None
    method: str
    passwords: Sequence[str] = field(repr=False)

    def open(self, progress: Callable[[Progress], None] | None = None) -> Archive:
        """Calls on one archive take turns, so anything slow opens its own."""
        return Archive(
            self.folder,
            method=self.method,
            passwords=self.passwords,
            progress=progress,
            serving=True,
        )


class Service:
    def __init__(self, settings: Settings, access: Access) -> None:
        self.open, self.access = settings.open, access
        self.archive = settings.open()
        """For calls that take milliseconds."""
        self.jobs = Jobs(settings.open)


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


def written(write: Callable[[Path], None], name: str, media_type: str) -> Response:
    with TemporaryDirectory(prefix="inkdex-", ignore_cleanup_errors=True) as folder:
        write(Path(folder, name))
        return download(Path(folder, name), name, media_type)
