"""Files that arrive from the browser."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from streamlit.runtime.uploaded_file_manager import UploadedFile

from agrisearch.document import Document, Original
from agrisearch.errors import AgrisearchError, InputError
from agrisearch.extract.paths import is_collection, read_paths
from agrisearch.index.intake import take_in
from agrisearch.ui.console.jobs import Job
from agrisearch.workspace import Workspace

_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]')


class Upload(NamedTuple):
    name: str
    data: bytes

    @classmethod
    def of(cls, file: UploadedFile) -> Self:
        return cls(_NOT_IN_FILE_NAMES.sub("_", file.name).strip(". ") or "_", file.getvalue())


def chosen(*files: UploadedFile | None) -> list[Upload]:
    if not any(files):
        raise InputError("No file is chosen. Choose one first.", "还没有选择文件。请先选择。")
    return [Upload.of(file) for file in files if file]


@contextmanager
def on_disk(upload: Upload, remarks: list[AgrisearchError]) -> Iterator[Path]:
    """For readers that take a path. Errors and remarks then name the file without its temporary folder."""
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()

        def tidied(error: AgrisearchError) -> AgrisearchError:
            return InputError(*(text.replace(f"{folder}{os.sep}", "") for text in (error.en, error.zh)))

        (path := folder / upload.name).write_bytes(upload.data)
        try:
            yield path
        except InputError as error:
            raise tidied(error) from error
        finally:
            remarks[:] = map(tidied, remarks)


def _documents(
    workspace: Workspace, upload: Upload, overwrite: bool, remarks: list[AgrisearchError]
) -> Iterator[tuple[Document, Original | None]]:
    with on_disk(upload, remarks) as path:
        found = read_paths([path], workspace.settings().extract, remarks.append)
        if is_collection(path):
            yield from found
            return
        key = f"upload/{upload.name}"
        earlier = None if overwrite else workspace.document(key)
        if earlier and (kept := workspace.original(earlier)) and kept.body != upload.data:
            remarks.append(
                InputError(
                    f"Another file named {upload.name} was uploaded before."
                    " Rename this one, or choose to replace it.",
                    f"之前上传过另一个名为 {upload.name} 的文件。请改名，或勾选“替换同名文件”。",
                )
            )
            return
        yield from ((replace(document, key=key), original) for document, original in found)


def add_uploads(workspace: Workspace, uploads: Sequence[Upload], overwrite: bool, job: Job) -> dict[str, int]:
    """A file is known by its name, so that a corrected copy can replace it."""
    counts: dict[str, int] = {}
    for upload in uploads:
        found = _documents(workspace, upload, overwrite, job.remarks)
        for outcome, count in take_in(workspace.store, found, job.progress, job.remarks.append).items():
            counts[outcome] = counts.get(outcome, 0) + count
    workspace.keywords.update(job.progress)
    return counts
