"""Receives what Gradio's components upload. Nothing lies in Gradio's folder, where its address would give it away."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import BinaryIO
from uuid import uuid4

from gradio.utils import get_upload_folder
from pydantic import BaseModel
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from agent.runtime.limits import Limits
from agent.runtime.threads import in_thread
from knowledge.common.status import Busy
from knowledge.ingest.files import VISITOR_BYTES
from knowledge.reading import MEGABYTE

HELD_SECONDS = 60
"""The event that reads a file follows its upload at once."""


class SentFile(BaseModel):
    """What a component tells of a file that it has uploaded."""

    path: str
    orig_name: str
    size: int = 0


class Inbox:
    """A file here has no name, so not even a crash leaves it behind, and only its sender can take it."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._held = limits, dict[tuple[str, str], BinaryIO]()

    async def receive(self, request: Request) -> Response:
        caller, paths = request.state.caller, []
        if not caller.is_known:
            return PlainTextResponse("Add documents on the page.", 401)
        if caller.is_visitor and not 0 < int(request.headers.get("content-length", 0)) <= VISITOR_BYTES:
            return PlainTextResponse(f"Add up to {VISITOR_BYTES // MEGABYTE} MB at a time.", 413)
        try:
            await in_thread(caller.admit, self._limits, "uploads")
        except Busy as busy:
            return PlainTextResponse(str(busy), 429)
        async with request.form() as form:
            for sent in (each for each in form.getlist("files") if isinstance(each, UploadFile)):
                paths.append(path := str(Path(get_upload_folder(), uuid4().hex)))  # Gradio takes no other.
                self._held[caller.user, path] = file = TemporaryFile(prefix="switchboard-")  # noqa: SIM115
                await in_thread(copyfileobj, sent.file, file)
        asyncio.get_running_loop().call_later(HELD_SECONDS, self._drop, caller.user, paths)
        return JSONResponse(paths)

    def take(self, user: str, sent: SentFile) -> BinaryIO | None:
        """For the caller to close. None if it has been taken already."""
        if file := self._held.pop((user, sent.path), None):
            file.seek(0)
        return file

    def _drop(self, user: str, paths: Sequence[str]) -> None:
        for file in filter(None, (self._held.pop((user, path), None) for path in paths)):
            file.close()
