"""The client for code that blocks."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

import httpx

from ._holds import Work, abandon_work, begin_work, finish_work
from ._io import BlockingIO, run_blocking
from ._routes import EntryFilters, Routes
from ._transport import DEFAULT_RETRIES, DEFAULT_TIMEOUT_SECONDS, Transport
from .schema import Entry, HoldRequest

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _blocking(
    route: Callable[Concatenate[Routes, Arguments], Coroutine[Any, Any, Result]],
) -> Callable[Concatenate["Tallyhook", Arguments], Result]:
    """Makes a plain method of a route, with the same arguments, types and help."""

    @wraps(route)
    def method(self: "Tallyhook", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return run_blocking(route(self._routes, *args, **kwargs))

    return method


class Tallyhook:
    """The sync client. It keeps connections open, so make one and share it, also between threads.

    `retries` is how many times a request is sent again, and `timeout` is in seconds.
    """

    def __init__(
        self,
        *,
        url: str,
        api_key: str,
        retries: int = DEFAULT_RETRIES,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
        http_client: httpx.Client | None = None,
    ) -> None:
        self._io = BlockingIO(http_client)
        self._routes = Routes(Transport(self._io, url, api_key, retries, timeout))

    get_account = _blocking(Routes.get_account)
    delete_account = _blocking(Routes.delete_account)
    spend = _blocking(Routes.spend)
    spend_many = _blocking(Routes.spend_many)
    refund_spend = _blocking(Routes.refund_spend)
    grant = _blocking(Routes.grant)
    revoke_grant = _blocking(Routes.revoke_grant)
    hold = _blocking(Routes.hold)
    get_hold = _blocking(Routes.get_hold)
    capture_hold = _blocking(Routes.capture_hold)
    release_hold = _blocking(Routes.release_hold)
    list_entries = _blocking(Routes.list_entries)
    list_grants = _blocking(Routes.list_grants)
    get_usage = _blocking(Routes.get_usage)
    set_cap = _blocking(Routes.set_cap)
    delete_cap = _blocking(Routes.delete_cap)
    list_caps = _blocking(Routes.list_caps)
    give_pass = _blocking(Routes.give_pass)
    end_pass = _blocking(Routes.end_pass)
    set_recharge = _blocking(Routes.set_recharge)
    get_recharge = _blocking(Routes.get_recharge)
    delete_recharge = _blocking(Routes.delete_recharge)
    list_plans = _blocking(Routes.list_plans)
    open_checkout = _blocking(Routes.open_checkout)
    get_checkout = _blocking(Routes.get_checkout)
    open_portal = _blocking(Routes.open_portal)
    cancel_subscription = _blocking(Routes.cancel_subscription)
    resume_subscription = _blocking(Routes.resume_subscription)

    @contextmanager
    def holding(
        self, account: str, *, idempotency_key: str | None = None, **request: Unpack[HoldRequest]
    ) -> Iterator[Work]:
        """Holds credits, runs the block, and captures its cost. If the block raises, the hold is released."""
        work = run_blocking(begin_work(self._routes, account, idempotency_key, request))
        try:
            yield work
        except BaseException:
            run_blocking(abandon_work(self._routes, account, work))
            raise
        run_blocking(finish_work(self._routes, account, work))

    def entries(self, account: str, *, page_size: int = 200, **filters: Unpack[EntryFilters]) -> Iterator[Entry]:
        """Walks the whole ledger, newest first. Pages are fetched as they are needed."""
        cursor = None
        while True:
            page = self.list_entries(account, limit=page_size, cursor=cursor, **filters)
            yield from page["data"]
            if not (cursor := page["next"]):
                return

    def close(self) -> None:
        """Closes the connections. An `http_client` that was passed in stays open."""
        run_blocking(self._io.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
