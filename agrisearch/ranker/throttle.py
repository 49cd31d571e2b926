"""How many searches run at once, and whether others have to queue."""

import math
import threading
import time

# Half of a search needs the interpreter, so any more at once would only fight for it.
_AT_ONCE = 3
_AT_ONCE_ON_A_CLUSTER = 8
_CROWDED_FOR_SECONDS = 1


class Throttle:
    def __init__(self, *, embedded: bool) -> None:
        self._turns = threading.Semaphore(_AT_ONCE if embedded else _AT_ONCE_ON_A_CLUSTER)
        self._queued_at = -math.inf

    def __enter__(self) -> None:
        if not self._turns.acquire(blocking=False):
            self._queued_at = time.monotonic()
            self._turns.acquire()

    def __exit__(self, *_: object) -> None:
        self._turns.release()

    @property
    def is_crowded(self) -> bool:
        """A search has just had to queue."""
        return time.monotonic() - self._queued_at < _CROWDED_FOR_SECONDS
