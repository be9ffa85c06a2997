"""The fallback for a PySpark version that has dropped a private attribute which start-up uses."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter

logger = logging.getLogger(__name__)


@contextmanager
def optional(fallback: str) -> Iterator[None]:
    """Leave the block if it uses a name that PySpark lacks, and log `fallback`, which says what happens instead."""
    try:
        yield
    except (AttributeError, ImportError) as error:
        logger.info("%s, because this PySpark lacks something that lowlevel uses: %s", fallback, error)


def require(owner: object, *names: str) -> None:
    """Raise AttributeError unless `owner` has all these dotted names.

    This is for the names that are only assigned to, which never fails, or are read too late to fall back.
    """
    attrgetter(*names)(owner)
