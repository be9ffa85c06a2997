"""The markers that bind a parameter to a dataset."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.names import check_name

MAX_TRANSACTION_LIMIT = 10**18


@frozen
class Input:
    """`Annotated[FoundryInput, Input(path)]`. A job takes the files of at most `transaction_limit` new transactions."""

    path: str
    transaction_limit: int | None = None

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
    """`Annotated[FoundryOutput, Output(path)]`, or on the return type of a high-level transform."""

    path: str

    def __attrs_post_init__(self) -> None:
        check_name(self.path, "dataset")
