"""The errors that several readers share."""

from agrisearch.errors import InputError


class UnsupportedError(InputError):
    """A type of file that is not read. In a folder or archive, such files are passed over."""


def unsupported() -> UnsupportedError:
    return UnsupportedError(
        "This type of file is not supported. Save it as HTML, PDF, Word, Excel or text.",
        "不支持这种文件类型。请另存为 HTML、PDF、Word、Excel 或文本文件。",
    )


def damaged() -> InputError:
    return InputError(
        "The file is damaged or cut short. Download or save it again.",
        "文件已损坏或不完整。请重新下载或保存。",
    )


def locked() -> InputError:
    return InputError(
        "The file needs a password. Save a copy without one.",
        "文件设有密码。请另存一份不带密码的副本。",
    )


def located(error: InputError, place: object, place_zh: str | None = None) -> InputError:
    return type(error)(f"{place}: {error.en}", f"{place_zh or place}：{error.zh}")
