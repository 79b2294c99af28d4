"""The client for asyncio and Trio."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self, Unpack

import httpx

from ._holds import Work, abandon_work, begin_work, finish_work
from ._io import AsyncIO
from ._routes import EntryFilters, Routes
from ._transport import DEFAULT_RETRIES, DEFAULT_TIMEOUT_SECONDS, Transport
from .schema import Entry, HoldRequest


class AsyncTallyhook(Routes):
    """The async client. It takes the same arguments as `Tallyhook`, and belongs to one event loop."""

    def __init__(
        self,
        *,
        url: str,
        api_key: str,
        retries: int = DEFAULT_RETRIES,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
        http_client: httpx.AsyncClient | None = None,
    ) -> None:
        super().__init__(Transport(AsyncIO(http_client), url, api_key, retries, timeout))

    @asynccontextmanager
    async def holding(
        self, account: str, *, idempotency_key: str | None = None, **request: Unpack[HoldRequest]
    ) -> AsyncIterator[Work]:
        """Holds credits, runs the block, and captures its cost. If the block raises, the hold is released."""
        work = await begin_work(self, account, idempotency_key, request)
        try:
            yield work
        except BaseException:
            await abandon_work(self, account, work)
            raise
        await finish_work(self, account, work)

    async def entries(
        self, account: str, *, page_size: int = 200, **filters: Unpack[EntryFilters]
    ) -> AsyncIterator[Entry]:
        """Walks the whole ledger, newest first. Pages are fetched as they are needed."""
        cursor = None
        while True:
            page = await self.list_entries(account, limit=page_size, cursor=cursor, **filters)
            for entry in page["data"]:
                yield entry
            if not (cursor := page["next"]):
                return

    async def aclose(self) -> None:
        """Closes the connections. An `http_client` that was passed in stays open."""
        await self._transport.io.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
