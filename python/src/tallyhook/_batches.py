"""Sends many spends in few requests, and gives each its own result."""

import json
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NotRequired

from ._encoding import json_bytes, key_or_random, segment
from ._errors import TallyhookError, error_of
from ._replies import BookedReply
from ._transport import Transport, wait_before
from .schema import AccountSpend, Problem, SpendRequest

MOST_SPENDS = 100
# The route takes 256 KiB, and the rest is for the brackets and commas.
MOST_BYTES = 255 * 1024


class SpendOf(SpendRequest):
    """One of many spends."""

    account: str
    idempotency_key: NotRequired[str | None]


@dataclass
class Pending:
    """A spend that has no result yet."""

    position: int
    spend: AccountSpend
    size: int


def _prepare(position: int, spend: SpendOf) -> Pending:
    """Raises what a single spend would, so that one bad argument cannot spoil a request for the others."""
    segment(spend["account"])
    request = {name: value for name, value in spend.items() if name != "account"}
    key = key_or_random(spend.get("idempotency_key"))
    # The spend is copied, because the caller may change its `spenders` or `metadata` before it is sent.
    content = json_bytes({**request, "account_id": spend["account"], "idempotency_key": key})
    return Pending(position, json.loads(content), len(content))


class SpendBatch:
    def __init__(self, transport: Transport, spends: Iterable[SpendOf]) -> None:
        self._transport = transport
        self._queue = deque(_prepare(position, spend) for position, spend in enumerate(spends))
        self._results: dict[int, BookedReply | TallyhookError] = {}

    async def send(self) -> list[BookedReply | TallyhookError]:
        """One request follows another, so that an account's spends keep their order."""
        while self._queue:
            request = self._take_request()
            try:
                await self._send_request(request)
            except TallyhookError as error:
                self._fail(request, error)
                # Any failure but that of its size would meet the next request too.
                if error.code != "too_large":
                    self._fail(self._queue, error)
                    self._queue.clear()
        return [self._results[position] for position in range(len(self._results))]

    def _take_request(self) -> list[Pending]:
        """Takes as many spends as one request holds, and at least one."""
        request = [self._queue.popleft()]
        size = request[0].size
        while self._queue and len(request) < MOST_SPENDS and size + self._queue[0].size <= MOST_BYTES:
            size += self._queue[0].size
            request.append(self._queue.popleft())
        return request

    async def _send_request(self, request: list[Pending]) -> None:
        retry = 0
        while unavailable := await self._try(request):
            if retry == self._transport.retries:
                for pending, problem in unavailable:
                    self._give_up(pending, problem)
                return
            await self._transport.io.sleep(wait_before(retry))
            request = [pending for pending, _ in unavailable]
            retry += 1

    async def _try(self, request: list[Pending]) -> list[tuple[Pending, Problem]]:
        """Records the results that are final, and returns the spends that are worth another try."""
        body = {"spends": [pending.spend for pending in request]}
        reply = await self._transport.send(dict[str, Any], "POST", "/v1/spends", body)
        results = reply.get("results")
        if not isinstance(results, list) or len(results) != len(request):
            raise TallyhookError("unexpected_reply", "the reply does not have a result for each spend")
        unavailable = []
        for pending, result in zip(request, results, strict=True):
            if result.get("code") == "unavailable":
                unavailable.append((pending, result))
            else:
                self._record(pending, result)
        return unavailable

    def _record(self, pending: Pending, result: Any) -> None:
        self._results[pending.position] = (
            error_of(result, result["status"], pending.spend["idempotency_key"])
            if "code" in result
            else BookedReply(entry=result["entry"], credits=result["credits"], replayed=result["replayed"])
        )

    def _give_up(self, pending: Pending, problem: Problem) -> None:
        """The account's later spends fail too, because they must not overtake this one."""
        account = pending.spend["account_id"]
        later = [other for other in self._queue if other.spend["account_id"] == account]
        self._queue = deque(other for other in self._queue if other.spend["account_id"] != account)
        for unsent in (pending, *later):
            self._record(unsent, problem)

    def _fail(self, spends: Iterable[Pending], error: TallyhookError) -> None:
        """Each spend needs its own key in its error, in order to be repeated. A spend that has a result keeps it."""
        for pending in spends:
            own = TallyhookError(error.code, str(error), error.status, pending.spend["idempotency_key"])
            own.__cause__ = error.__cause__
            self._results.setdefault(pending.position, own)
