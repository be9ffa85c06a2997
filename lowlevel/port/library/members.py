"""Functions that translate the library members for which a row of a table is not enough."""

from __future__ import annotations

import sys
from collections.abc import Callable

from attrs import Factory, frozen

from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Call, Value

# It gives None to leave the call to the next handler, and then to the tables.
Handler = Callable[[Context, Call], Value | None]
ANY = sys.maxsize


@frozen
class Members:
    """Handlers by `Type.method`, or `Type::method` for a static one. `dispatch` joins those of all modules."""

    handlers: list[tuple[str, range, Handler]] = Factory(list)

    def handle(self, *keys: str, takes: int | tuple[int, int] = (0, ANY)) -> Callable[[Handler], Handler]:
        """`takes` is the number of arguments, or the least and the most. Other calls do not reach the handler."""
        least, most = (takes, takes) if isinstance(takes, int) else takes

        def file(handler: Handler) -> Handler:
            self.handlers.extend((key, range(least, most + 1), handler) for key in keys)
            return handler

        return file
