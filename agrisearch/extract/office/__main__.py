"""The child process: a file on standard input, JSON on standard output. Any crash means a damaged file."""

import io
import json
import os
import re
import sys
import threading
import time
import zipfile

import psutil

from agrisearch.errors import InputError
from agrisearch.extract import limits
from agrisearch.extract.office.process import OUT_OF_MEMORY
from agrisearch.extract.problems import UnsupportedError, locked, unsupported

_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def _watch() -> None:
    """Works on every system, unlike a resource limit, and ends a child whose parent was killed."""
    process, deadline = psutil.Process(), time.monotonic() + limits.READER_SECONDS
    while process.memory_info().rss < limits.READER_MEMORY and time.monotonic() < deadline:
        time.sleep(0.01)
    os._exit(OUT_OF_MEMORY)


def _check_package(package: zipfile.ZipFile) -> None:
    parts = [part for part in package.infolist() if part.filename.endswith((".xml", ".rels"))]
    if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES:
        raise limits.too_large(limits.UNPACKED_BYTES)
    for part in parts:
        with package.open(part) as file:
            if b"<!DOCTYPE" in file.read(4096).replace(b"\0", b""):
                raise InputError(
                    "The file declares XML entities, which are not read. Save it again from Office or WPS.",
                    "文件声明了 XML 实体，不予读取。请用 Office 或 WPS 重新保存。",
                )


def _read(body: bytes) -> tuple[str, str]:
    if body.startswith(b"PK"):
        package = zipfile.ZipFile(io.BytesIO(body))
        names = package.namelist()
        word = next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None)
        if not word and "xl/workbook.xml" not in names:
            raise unsupported()
        _check_package(package)
        if word:
            from agrisearch.extract.office.docx import read_docx

            return "docx", read_docx(package.read(word))
        from agrisearch.extract.office.workbook import read_workbook

        return "xlsx", read_workbook(body)
    if body.startswith(b"\xd0\xcf"):
        import olefile

        storage = olefile.OleFileIO(io.BytesIO(body))
        if storage.exists("EncryptedPackage"):
            raise locked()
        if storage.exists("WordDocument"):
            from agrisearch.extract.office.doc import read_doc

            return "doc", read_doc(lambda name: storage.openstream(name).read())
        if not (storage.exists("Workbook") or storage.exists("Book")):
            raise unsupported()
        from agrisearch.extract.office.workbook import read_workbook

        return "xls", read_workbook(body)
    from agrisearch.extract.office.pdf import read_pdf

    return "pdf", read_pdf(body)


def main() -> None:
    threading.Thread(target=_watch, daemon=True).start()
    try:
        file_type, text = _read(sys.stdin.buffer.read())
        limits.check_length(len(text))
        print(json.dumps({"file_type": file_type, "text": _UNWRITABLE.sub("", text)}))
    except InputError as error:
        print(
            json.dumps({"en": error.en, "zh": error.zh, "unsupported": isinstance(error, UnsupportedError)})
        )


if __name__ == "__main__":
    main()
