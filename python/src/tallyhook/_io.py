"""The one difference between the sync and the async client: how they send a request, and how they wait.

Every rule is written once, as a coroutine. With `BlockingIO` such a coroutine never suspends, so `run_blocking`
finishes it in one step, with no event loop and no thread.
"""

import time
from collections.abc import Coroutine
from typing import Any, TypeVar, cast

import anyio
import httpx

Result = TypeVar("Result")


class AsyncIO:
    def __init__(self, client: httpx.AsyncClient | None) -> None:
        self._is_own_client = client is None
        self._client = client or httpx.AsyncClient()

    async def request(self, method: str, url: str, **options: Any) -> httpx.Response:
        return await self._client.request(method, url, **options)

    async def sleep(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    async def close(self) -> None:
        if self._is_own_client:
            await self._client.aclose()


class BlockingIO:
    def __init__(self, client: httpx.Client | None) -> None:
        self._is_own_client = client is None
        self._client = client or httpx.Client()

    async def request(self, method: str, url: str, **options: Any) -> httpx.Response:
        return self._client.request(method, url, **options)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        if self._is_own_client:
            self._client.close()


def run_blocking(coroutine: Coroutine[Any, Any, Result]) -> Result:
    try:
        coroutine.send(None)
    except StopIteration as end:
        return cast(Result, end.value)
    coroutine.close()
    raise RuntimeError("the sync client awaited something other than BlockingIO")
