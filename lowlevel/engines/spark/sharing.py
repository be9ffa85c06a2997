"""State that several threads need at once, which the first sets up and the last undoes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


class Shared:
    """Counts the users of each object."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users: dict[Hashable, tuple[int, ExitStack]] = {}

    @contextmanager
    def held(self, owner: Hashable, set_up: Callable[[], AbstractContextManager[object]]) -> Iterator[None]:
        """Within `set_up()`, which is entered once for all who hold this owner at the same time."""
        with self._lock:
            users, undo = self._users.get(owner, (0, ExitStack()))
            if not users:
                undo.enter_context(set_up())
            self._users[owner] = (users + 1, undo)
        try:
            yield
        finally:
            with self._lock:
                users, undo = self._users.pop(owner)
                if users > 1:
                    self._users[owner] = (users - 1, undo)
                else:
                    undo.close()
