"""A page as a reader sees it: lines of text, in nested boxes."""

from dataclasses import dataclass, field


@dataclass(slots=True, eq=False)
class Box:
    """A block element, which holds the lines from `start` up to `end`."""

    tag: str
    names: str
    """Its class and id."""
    parent: "Box | None"
    start: int
    end: int = 0
    aside: "Box | None" = None
    """The innermost box around it, or itself, that is marked as a menu, footer, comment or the like."""
    heading: int = 0
    """The level of the heading that it is, or is in."""

    def holds(self, index: int) -> bool:
        return self.start <= index < self.end


@dataclass(slots=True, eq=False)
class Anchor:
    target: str
    onclick: str
    title: str
    text: str = ""


@dataclass(slots=True, eq=False)
class Line:
    text: str
    box: Box
    linked: int = 0
    """How many of its characters are in links."""
    anchors: list[Anchor] = field(default_factory=list)
    is_row: bool = False
    """A table's row, with its cells joined."""

    @property
    def is_link(self) -> bool:
        return self.linked > 0.45 * len(self.text)


@dataclass(slots=True)
class Layout:
    lines: list[Line]
    boxes: list[Box]
    """Each before those inside it. The first is the root."""
