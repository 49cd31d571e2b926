"""How raised figures and table rows are written in plain text, whatever the format they came from."""

from collections.abc import Iterable

CELL_SEPARATOR = " | "

_RAISED = str.maketrans("0123456789+-−－–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def superscript(text: str) -> str:
    """10⁸ must never become 108."""
    if all(ord(character) in _RAISED for character in text.strip()):
        return text.translate(_RAISED)
    return f"^{text}" if text[:1].isdigit() else text


def subscript(text: str) -> str:
    return text.translate(_LOWERED)


def table_row(cells: Iterable[str]) -> str:
    """Inner empty cells stay, so that each value keeps its column."""
    texts = [" ".join(cell.split()) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return CELL_SEPARATOR.join(texts).strip()
