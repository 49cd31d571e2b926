"""Links to files."""

import re

_SUFFIX = r"\.(?:pdf|docx?|xlsx?|wps|et|csv|pptx?|ofd|zip|rar|7z)"
_IN_ADDRESS = re.compile(rf"{_SUFFIX}(?:$|[?#&])", re.IGNORECASE)
_IN_TEXT = re.compile(rf"{_SUFFIX}\W*$", re.IGNORECASE)


def is_attachment(address: str, text: str) -> bool:
    return bool(_IN_ADDRESS.search(address) or ("." in text and _IN_TEXT.search(text[-12:])))
