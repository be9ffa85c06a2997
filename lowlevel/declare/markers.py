"""The markers that bind a parameter to a dataset."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.names import check_name

MAX_TRANSACTION_LIMIT = 10**18


@frozen
class Input:
    """Binds a parameter to the dataset that it reads: `Annotated[FoundryInput, Input(path)]`."""

    path: str
    """The dataset's path."""
    transaction_limit: int | None = None
    """A job takes the files of at most this many new transactions, and `build` runs as many jobs as it needs."""

    def __attrs_post_init__(self) -> None:
        check_name(self.path, "dataset")
        limit = self.transaction_limit
        if limit is not None and (type(limit) is not int or not 1 <= limit <= MAX_TRANSACTION_LIMIT):
            raise TransformTypeError(
                f"The transaction_limit of {self.path} must be from 1 up to 10**18, but is {limit!r}. "
                "For no limit, leave it out."
            )


@frozen
class Output:
    """Binds a parameter to the dataset that it writes: `Annotated[FoundryOutput, Output(path)]`.

    A high-level transform has it on its return type.
    """

    path: str
    """The dataset's path."""

    def __attrs_post_init__(self) -> None:
        check_name(self.path, "dataset")
