"""How much input is read. Anything past these is refused."""

from agrisearch.errors import InputError

MEGABYTE = 1024 * 1024
FILE_BYTES = 64 * MEGABYTE
PAGE_BYTES = 16 * MEGABYTE
TEXT_CHARACTERS = 5_000_000
TAGS = 400_000
DEPTH = 2_000
LINKS = 5_000
UNPACKED_BYTES = 128 * MEGABYTE
READER_MEMORY = 512 * MEGABYTE
READER_SECONDS = 60


def too_large(limit: int) -> InputError:
    return InputError(
        f"The content is over the limit of {limit // MEGABYTE} MB. Split it into smaller files.",
        f"内容超过 {limit // MEGABYTE} MB 的上限。请拆分成较小的文件。",
    )


def check_length(characters: int) -> None:
    if characters > TEXT_CHARACTERS:
        raise InputError(
            f"The text is over the limit of {TEXT_CHARACTERS:,} characters. Split it into smaller files.",
            f"正文超过 {TEXT_CHARACTERS:,} 字的上限。请拆分成较小的文件。",
        )
