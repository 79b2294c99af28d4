"""The API's replies, with what the client adds to them."""

from typing import Generic, TypedDict, TypeVar

from .schema import Booked, Held, PassReply

Row = TypeVar("Row")


class Page(TypedDict, Generic[Row]):
    data: list[Row]
    next: str | None
    """The `cursor` of the next page."""


class Replayable(TypedDict):
    replayed: bool
    """The idempotency key had been used for this request, and `credits` are as they were then."""


class BookedReply(Booked, Replayable):
    pass


class HeldReply(Held, Replayable):
    pass


class GivenPassReply(PassReply, Replayable):
    pass
