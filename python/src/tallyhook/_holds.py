"""Charges for a block of work: holds credits before it, and captures or releases them after it."""

from contextlib import suppress
from typing import TYPE_CHECKING

from ._errors import CaptureError, TallyhookError
from .schema import Held, HoldRequest

if TYPE_CHECKING:
    from ._routes import Routes


class Work:
    """What `holding` gives to its block. After the block, `hold` and `credits` are as the capture left them."""

    def __init__(self, held: Held) -> None:
        self.hold = held["hold"]
        self.credits = held["credits"]
        self._cost = self.hold["amount"]

    def set_cost(self, amount: int) -> None:
        """Sets the real cost, to be captured after the block. The last call counts. Default: all that is held."""
        self._cost = amount


async def begin_work(routes: "Routes", account: str, idempotency_key: str | None, request: HoldRequest) -> Work:
    held = await routes.hold(account, idempotency_key=idempotency_key, **request)
    status = held["hold"]["status"]
    if status != "open":
        raise TallyhookError("hold_closed", f"the hold of this key is {status} already", None, idempotency_key)
    return Work(held)


async def abandon_work(routes: "Routes", account: str, work: Work) -> None:
    # The work's own error matters more, and a hold that cannot be released expires.
    with suppress(Exception):
        await routes.release_hold(account, work.hold["id"])


async def finish_work(routes: "Routes", account: str, work: Work) -> None:
    try:
        # The API would read None as all that is held.
        if work._cost is None:
            raise TypeError("the cost is None, and must be a whole number")
        held = await routes.capture_hold(account, work.hold["id"], amount=work._cost)
    except Exception as cause:
        raise CaptureError(work.hold, work._cost) from cause
    work.hold, work.credits = held["hold"], held["credits"]
