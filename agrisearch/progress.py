"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a task's name, the units done, and the units in all where that is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """The default: report to no one."""
